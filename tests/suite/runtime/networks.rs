//! The host manager.

use super::{both_back_ends, commands, numbers, output, report};
use dagscope::backend::{AnyBackend, BackendKind};
use dagscope::managers::Network;
use dagscope::runtime::{Config, Runtime};
use std::sync::mpsc::channel;

const WIDTHS: [usize; 5] = [24, 40, 40, 40, 5];
const BATCH: usize = 3;

fn machine(sizes: &[&str]) -> String {
    let devices: String =
        sizes.iter().enumerate().map(|(n, size)| format!("device gpu{n} {{ memory: {size} }}\n")).collect();
    format!(
        "{devices}let net = network({WIDTHS:?}, batch: {BATCH}, seed: 9); let x = random(f32, 72, seed: 2); let y = array(f32, 15)\n"
    )
}

fn reference(mut values: Vec<f64>) -> Vec<f64> {
    let (sender, layers) = channel();
    let mut backend = pollster::block_on(AnyBackend::open(BackendKind::Dry, false)).unwrap();
    let run = Runtime::new(Config::default(), &mut backend, async move |host| {
        let network = Network::new(&host, WIDTHS.map(|width| width as u64).into(), 1, 9)?;
        (0..4).for_each(|layer| sender.send(network.values(layer).map(f64::from).collect::<Vec<_>>()).unwrap());
        Ok(())
    });
    pollster::block_on(run.run(&mut backend));
    for (layer, constants) in layers.try_iter().enumerate() {
        let (inputs, outputs) = (WIDTHS[layer], WIDTHS[layer + 1]);
        let neuron = |row: &[f64], column: usize| {
            let total = constants[inputs * outputs + column]
                + (0..inputs).map(|k| row[k] * constants[k * outputs + column]).sum::<f64>();
            if layer < 3 { total.max(0.0) } else { total }
        };
        values = values.chunks(inputs).flat_map(|row| (0..outputs).map(|column| neuron(row, column))).collect();
    }
    values
}

#[test]
fn a_split_network_gives_what_a_whole_one_and_plain_rust_give() {
    let run = "load(net); infer(net, array(f32, 72), array(f32, 15)); infer(net, x, y).wait(); print(len(net.devices)); print(x); print(y)";
    for mut runner in both_back_ends() {
        let [whole, split] = [&["1 MiB"][..], &["10 KiB"; 3]].map(|sizes| runner.output(&(machine(sizes) + run)));
        assert_eq!((&*whole[0], &*split[0], &whole[2]), ("1", "3", &split[2]));
        let (found, wanted) = (numbers(&whole[2]), reference(numbers(&whole[1])));
        assert!(
            found.len() == 15 && found.iter().zip(&wanted).all(|(a, b)| (a - b).abs() < 1e-4 && *a != 0.0),
            "{found:?} {wanted:?}"
        );
    }
}

#[test]
fn a_whole_network_lands_on_the_roomiest_device() {
    assert_eq!(
        output(&(machine(&["1 MiB", "3 MiB", "2 MiB"]) + "print(roomiest()); load(net); print(net.devices)")),
        ["gpu1", "[gpu1]"]
    );
}

#[test]
fn runs_go_to_the_least_busy_replica() {
    let report = report(
        &(machine(&["1 MiB"; 3]) + "load(net, saturate: true); for n in 0..6 { infer(net, x, array(f32, 15)) }"),
    );
    let devices: Vec<&str> = commands(&report, "kernel").step_by(4).map(|kernel| &*kernel.device).collect();
    assert_eq!((devices, report.findings.len()), (vec!["gpu0", "gpu1", "gpu2", "gpu0", "gpu1", "gpu2"], 0));
}

#[test]
fn a_load_that_fails_midway_leaves_nothing() {
    for allocator in ["first_fit", "caching"] {
        let run = "print(try { load(net) }, net.devices, gpu0.mem_info().free, gpu1.mem_info().free, try { infer(net, x, y) })";
        let report = report(&format!("set allocator = {allocator}\n{}{run}", machine(&["14 KiB", "2 KiB"])));
        assert_eq!(report.output, ["out_of_memory [] 14336 2048 invalid_value"]);
        assert!(report.devices[0].peak_bytes > 0);
    }
}

#[test]
fn eviction_waits_for_no_run_and_frees_everything() {
    let run = "evict(net); load(net); let e = infer(net, x, y); print(try { load(net) }, try { evict(net) })
        e.wait(); evict(net); print(gpu0.mem_info().free)";
    assert_eq!(output(&(machine(&["1 MiB"]) + run)), ["invalid_value busy", "1048576"]);
}

#[test]
fn placing_a_huge_network_costs_no_real_memory() {
    let text = "device a { memory: 6 GiB }\ndevice b { memory: 7 GiB }\nlet net = network([32768, 32768, 32768]); load(net); print(net.devices)";
    assert_eq!(output(text), ["[b, a]"]);
}
