//! The finer cost keys. Each expected time is worked by hand from round figures.

use super::{commands, output, report};
use crate::running::Runner;
use dagscope::analysis::{terms_of, why_term};
use dagscope::host::RunOptions;
use dagscope::lang::compile;
use dagscope::log::{History, Term};
use dagscope::model::{CommandId, CostKey, MIB};

/// A byte takes a nanosecond on the link, and nothing has a latency.
const DEVICE: &str = "device gpu0 { memory: 1 MiB, launch_latency: 0, submit_time: 0, bandwidth: 1 GB,
    link_bandwidth: 1 GB, KEYS }
kernel one(y: no_init f32) { y[i] = 1.0; }
let a = stream(gpu0); let b = stream(gpu0); let t = 0
fn lap() { gpu0.synchronize(); print(now() - t); t = now() }\n";

fn laps(keys: &str, program: &str) -> Vec<u64> {
    output(&(DEVICE.replace("KEYS", keys) + program)).iter().map(|lap| lap.parse().unwrap()).collect()
}

#[test]
fn the_host_pays_for_allocations_but_hardly_for_a_pools() {
    let program =
        "let p = malloc_device(gpu0, f32, 4); lap(); free(p); lap(); a.free_async(a.malloc_async(f32, 4)); lap()
        let h = malloc_host(f32, bytes: 4000); lap(); free(h)";
    let keys = "malloc_time: 400, free_time: 300, pool_time: 10, wait_time: 1, pin_bandwidth: 2 GB";
    assert_eq!(laps(keys, program), [401, 301, 21, 2401]);
}

#[test]
fn the_two_directions_overlap_only_as_far_as_the_link_allows() {
    let program = "let h = malloc_host(f32, 2000); let p = malloc_device(gpu0, f32, 2000); a.fill(p, 0); a.fill(h, 0)
        gpu0.synchronize(); t = now()
        a.copy(p[0..1000], h[0..1000]); b.copy(p[1000..2000], h[1000..2000]); lap()
        a.copy(p[0..1000], h[0..1000]); b.copy(h[1000..2000], p[1000..2000]); lap()
        a.copy(p, array(f32, 2000)); lap(); free(h); free(p)";
    assert_eq!(laps("duplex_bandwidth: 2 GB", program), [8000, 4000, 16_000]);
    assert_eq!(laps("duplex_bandwidth: 1250 MB, pageable_bandwidth: 100 MB", program), [8000, 6400, 80_000]);
}

#[test]
fn kernels_that_each_need_the_whole_device_gain_nothing_from_two_streams() {
    let program = "let p = malloc_device(gpu0, f32, 2000)
        a.launch(one(p[0..1000])); b.launch(one(p[1000..2000])); lap(); free(p)";
    assert_eq!(laps("", program), [8000]);
}

const PAGES: &str = "page_size: 4 KiB, fault_time: 10 us, host_fault_time: 20 us, host_prefetch_time: 1 us";

#[test]
fn only_the_touched_pages_move_and_a_prefetch_spares_their_faults() {
    let program = "let p = malloc_shared(gpu0, f32, 4096); for n in 0..4 { p[n * 1024] = 1 }; lap()
        a.launch(one(p[0..1025])); lap()
        a.prefetch(p); lap()
        a.launch(one(p)); lap()
        assert(p[0] + p[1] == 2); lap(); free(p)";
    assert_eq!(laps(PAGES, program), [0, 4100 + 2 * (4096 + 10_000), 2 * 4096, 16_384, 4096 + 20_000]);
}

#[test]
fn a_full_device_evicts_what_was_used_longest_ago() {
    let program = "let parts = []; for n in 0..3 { parts.push(malloc_shared(gpu0, f32, bytes: 512 KiB)) }
        let huge = malloc_shared(gpu0, f32, bytes: 2 MiB)
        for n in [0, 1, 0, 2, 0, 1] { a.prefetch(parts[n]); lap() }
        a.launch(one(huge)).wait(); assert(huge[0] == 1)
        free(malloc_device(gpu0, f32, bytes: 1 MiB))
        for part in parts { free(part) }; free(huge)";
    assert_eq!(laps(PAGES, program), [0, 0, 0, MIB / 2, 0, MIB]);
    let report = report(&(DEVICE.replace("KEYS", PAGES) + program));
    assert_eq!((report.devices[0].peak_bytes, report.devices[0].final_bytes), (MIB, 0));
    assert_eq!(commands(&report, "copy").count(), 0);
}

#[test]
fn the_logged_terms_add_up_and_name_their_keys() {
    let text =
        DEVICE.replace("KEYS", PAGES) + "let p = malloc_shared(gpu0, f32, 1024); p[0] = 1; a.launch(one(p)).wait()";
    let history: History = Runner::cpu().events(&text, &RunOptions::default()).into_iter().collect();
    let terms = terms_of(&history, CommandId(1));
    let words: Vec<String> = terms.iter().map(|term| why_term(term).to_string().replace('`', "")).collect();
    assert_eq!(words, ["4 KiB at bandwidth", "4 KiB at link_bandwidth", "1 page at fault_time each"]);
    let times = history.at(history.last_step()).times(CommandId(1));
    assert_eq!(Term::total(&terms), times.end_ns.unwrap() - times.start_ns.unwrap());
}

#[test]
fn a_preset_gives_every_key_and_any_other_key_overrides_it() {
    let devices =
        compile("device a { memory: 1 MiB, like: h100 }\ndevice b { like: laptop, wait_time: 0 }").unwrap().devices;
    assert_eq!((&*devices[0].name, devices[0].memory, devices[0].cost(CostKey::PageSize)), ("a", MIB, Some(65_536)));
    assert_eq!((devices[1].kernel.multiprocessors, devices[1].cost(CostKey::WaitTime)), (24, Some(0)));
    let fault = &compile("device a { like: h10 }").unwrap_err()[0];
    assert!(fault.help.as_ref().unwrap().contains("h100"), "{fault:?}");
}
