//! Writes, fills, copies and reads happen in the order given, on both back ends.

use super::{Trial, both, open, perform, span};
use dagscope::backend::{AnyBackend, Backend, BackendKind, Span, StorageId, Work};
use oorandom::Rand32;

const WORDS: u32 = 20_000;

/// Random work, and what its reads give in a plain model.
fn script(seed: u64) -> (Vec<Work>, Vec<Vec<u32>>) {
    let mut random = Rand32::new(seed);
    let increment = Trial::new("kernel k(y: read_write u32) { y[i] += i; }", [1, 1, 1]);
    let create = |storage, fill| Work::Create { storage: StorageId(storage), words: WORDS, fill, line: 1 };
    let mut model: Vec<Vec<u32>> = (0..3).map(|fill| vec![fill; WORDS as usize]).collect();
    let (mut work, mut reads): (Vec<_>, _) =
        ((0..3).map(|storage| create(storage, storage as u32)).collect(), Vec::new());
    for _ in 0..1500 {
        let len = [1, 7, 300, 9000, WORDS][random.rand_range(0..5) as usize];
        let live = model.len() as u64 - 3;
        let [to, from] = [(); 2]
            .map(|()| span(live + u64::from(random.rand_range(0..3)), random.rand_range(0..WORDS - len + 1), len));
        let (source, value) = (model[from.storage.0 as usize][from.words()].to_vec(), random.rand_range(0..3));
        let Span { storage, start, .. } = to;
        let target = &mut model[storage.0 as usize][to.words()];
        match random.rand_range(0..11) {
            0 | 1 => {
                target.fill(value);
                work.push(Work::Fill { span: to, value });
            }
            2 | 3 => {
                target.fill_with(|| random.rand_range(0..1000));
                work.push(Work::Write { storage, start, words: target.to_vec() });
            }
            4 | 5 => {
                target.copy_from_slice(&source);
                work.push(Work::Copy { to, from });
            }
            6 | 7 => {
                (0..).zip(target).for_each(|(at, word)| *word += at);
                let mut launch = increment.clone().slice(storage.0, start, len).launch;
                launch.over[0] = len;
                work.push(Work::Launch(launch));
            }
            8 | 9 => {
                reads.push(source);
                work.push(Work::Read(from));
            }
            _ => {
                work.extend([Work::Destroy(StorageId(live)), create(live + 3, value)]);
                model.push(vec![value; WORDS as usize]);
            }
        }
    }
    (work, reads)
}

#[test]
fn random_work_matches_a_plain_model_and_a_reset_frees_everything() {
    for backend in &mut both() {
        for seed in 0..2 {
            let (work, expected) = script(seed);
            let outcome = perform(backend, work);
            assert_eq!(outcome.faults, []);
            assert!(outcome.reads == expected, "seed {seed} on {}", backend.kind());
            backend.reset();
            assert_eq!(backend.live_gpu_buffers(), 0);
        }
    }
}

/// Far more batches than can wait for the thread that submits them. Each word passes through a storage that dies.
#[test]
fn a_long_run_of_small_work_keeps_its_order() {
    const COUNT: u32 = 8000;
    let pass_on = |at: u32| {
        let between = span(u64::from(at) + 1, 0, 1);
        [
            Work::Create { storage: between.storage, words: 1, fill: 0, line: 1 },
            Work::Write { storage: between.storage, start: 0, words: vec![at] },
            Work::Copy { to: span(0, at, 1), from: between },
            Work::Destroy(between.storage),
        ]
    };
    for backend in &mut both() {
        backend.submit(Work::Create { storage: StorageId(0), words: COUNT, fill: 9, line: 1 });
        let results = perform(backend, (0..COUNT).flat_map(pass_on).chain([Work::Read(span(0, 0, COUNT))]));
        assert_eq!((results.faults, results.reads), (vec![], vec![(0..COUNT).collect()]));
    }
}

#[test]
fn a_launch_keeps_nothing_of_the_last_one() {
    let text = "wgsl { var<private> total: u32 = 5u; }
        kernel k(step: u32, y: read_write u32) { var own: u32; own += step; total += own; y[i] += total; }";
    let module = super::modules(text).remove(0);
    let launch =
        |(over, step)| Work::Launch(Trial::of(module.clone(), [over, 1, 1]).scalar(step).slice(0, 0, 3).launch);
    for backend in &mut both() {
        backend.submit(Work::Create { storage: StorageId(0), words: 3, fill: 0, line: 1 });
        let launches = [(3, 1), (3, 10), (1, 100), (3, 1000)].map(launch);
        assert_eq!(
            perform(backend, launches.into_iter().chain([Work::Read(span(0, 0, 3))])).reads,
            [[1131, 1026, 1026]]
        );
    }
}

#[test]
fn memory_that_holds_one_value_takes_no_room_on_the_cpu() {
    let create = |storage| Work::Create { storage: StorageId(storage), words: 1 << 31, fill: 1, line: 1 };
    let whole = |storage| span(storage, 0, 1 << 31);
    let copies = (1..64).map(|storage| Work::Copy { to: whole(storage), from: whole(storage - 1) });
    let work = (0..64).map(create).chain([Work::Fill { span: whole(0), value: 7 }]).chain(copies);
    assert_eq!(perform(&mut open(BackendKind::Cpu), work.chain([Work::Read(span(63, 5, 2))])).reads, [[7, 7]]);
}

#[test]
fn a_slice_of_a_storage_too_large_to_bind_whole_still_works() {
    let words = 40 << 20;
    let trial = Trial::new("kernel k(y: no_init u32) { y[i] = i + 1u; }", [3, 1, 1]).slice(0, words - 5, 3);
    let create = Work::Create { storage: StorageId(0), words, fill: 0, line: 1 };
    let work = [create, Work::Launch(trial.launch), Work::Read(span(0, words - 6, 5))];
    assert_eq!(perform(&mut open(BackendKind::WebGpu), work).reads, [[0, 1, 2, 3, 0]]);
}

#[test]
fn kernels_are_timed_on_request() {
    let mut backend = pollster::block_on(AnyBackend::open(BackendKind::WebGpu, true)).unwrap();
    let trial = Trial::new("kernel k(y: no_init u32) { y[i] = i; }", [1 << 18, 1, 1]).array(vec![0; 1 << 18]);
    let outcome = trial.run(&mut backend);
    assert_eq!(outcome.reads[0][77], 77);
    assert!(
        matches!(outcome.measured[..], [(command, 1..)] if command == trial.launch.command),
        "{:?}",
        outcome.measured
    );
}
