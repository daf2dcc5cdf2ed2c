//! The Launch panel's pictures.

use super::{history, texts};
use dagscope::log::launch::{
    LaunchAccess, LaunchArray, LaunchFigures, LaunchRecord, Mishap, Terms, ThreadAccess, Traffic, WarpRequest,
    WarpSample,
};
use dagscope::log::{Event, History};
use dagscope::model::{Code, CommandId, Dialect};
use dagscope::view::launch::{Launch, Section};

/// A warp reads floats that lie `stride` apart, of array 0 in device memory or of array 1 in shared memory.
fn request(line: u32, array: u16, stride: u32, transfers: u64) -> WarpRequest {
    let (offsets, traffic) = (
        (0..32).map(|lane| 4 * stride * lane).collect(),
        Traffic { transfers, ideal_transfers: 1, ..Traffic::default() },
    );
    WarpRequest {
        line: line.into(),
        array,
        access: LaunchAccess::Load,
        bytes: 4,
        lanes: u32::MAX.into(),
        offsets,
        traffic,
    }
}

/// Two launches, of which the second repeats the first and so has no warps of its own.
fn launches(requests: Vec<WarpRequest>, mishaps: Vec<Mishap>) -> History {
    changed_launches(requests, mishaps, |_| ())
}

fn changed_launches(requests: Vec<WarpRequest>, mishaps: Vec<Mishap>, change: impl Fn(&mut LaunchRecord)) -> History {
    let array = |name: &str, is_shared| LaunchArray {
        name: name.into(),
        memory: None,
        is_shared,
        element_bytes: 4,
        bytes: 4000,
        skew: 0,
    };
    let record = |command: CommandId| LaunchRecord {
        command,
        kernel: "idle".into(),
        line: 3.into(),
        grid: [4, 1, 1],
        block: [256, 1, 1],
        warp_size: 32,
        figures: LaunchFigures {
            terms: Terms { memory_ns: 10, latency_ns: 90, ..Terms::default() },
            ..LaunchFigures::default()
        },
        lines: Vec::new(),
        work: Vec::new(),
        arrays: vec![array("x", false), array("tile", true)],
        warps: Vec::from_iter((command.0 == 0).then(|| WarpSample {
            block: [3, 0, 0],
            warp: 1,
            requests: requests.clone(),
        })),
        mishaps: mishaps.clone(),
        dialect: Dialect::Cuda,
    };
    let run = history("kernel idle() {}\nlet s = stream(gpu0)\nfor turn in 0..2 { s.launch(idle(), over: 1) }");
    let with_record = |(_, event): (_, Event)| {
        let added = if let Event::Started { command, .. } = event {
            let mut record = record(command);
            change(&mut record);
            Some(Event::Launched(Box::new(record)))
        } else {
            None
        };
        [event].into_iter().chain(added)
    };
    run.events(0..run.last_step()).flat_map(with_record).collect()
}

fn sections(history: &History, turn: usize) -> Vec<Section> {
    let end = history.at(history.last_step());
    Launch::of(history, Launch::shown(end, None).unwrap()).unwrap().sections(end, 0, turn, 660.0)
}

#[test]
fn each_line_shows_its_sectors_or_banks_and_the_share_that_is_used() {
    let requests = vec![request(5, 0, 1, 4), request(6, 0, 4096, 32), request(7, 1, 32, 32), request(7, 1, 33, 1)];
    let history = launches(requests, Vec::new());
    let shown = sections(&history, 0);
    assert_eq!(shown[0].heading.to_string(), "4 blocks of 256 threads");
    assert_eq!(texts(&shown[0].picture.markup, "chosen"), ["3", "32–63"]);
    assert_eq!(shown[1].heading.to_string(), "Line 5 reads x · thread 32: [0] … thread 63: [31]");
    let captions: Vec<_> = shown[1..].iter().map(|section| section.caption.to_string()).collect();
    let expected = [
        "4 sectors of 32 bytes. Every byte is used.",
        "32 sectors, 16 KiB apart. One byte in 8 is used.",
        "32 passes where 1 would do: 32 different words are wanted of one bank.",
    ];
    assert_eq!(captions, expected);
    assert_eq!(
        (texts(&shown[2].picture.markup, "sector").len(), texts(&shown[3].picture.markup, "conflict").len()),
        (32, 1)
    );
    assert_eq!(sections(&history, 1)[3].caption.to_string(), "1 pass over the banks, with no conflict.");
    let (_, terms) = Launch::of(&history, CommandId(0)).unwrap().cards(214.0).remove(1);
    assert_eq!(terms, "What sets its time. Waiting: 90 ns. Memory traffic: 10 ns.");
}

#[test]
fn an_overrun_names_its_thread_and_its_element() {
    let thread = ThreadAccess { block: [3, 0, 0], thread: [240, 0, 0], line: 5.into(), access: LaunchAccess::Store };
    let history =
        launches(Vec::new(), vec![Mishap { code: Code::OutOfBounds, array: 0, offset: 4032, threads: vec![thread] }]);
    let Section { heading, picture, caption, .. } = sections(&history, 0).remove(0);
    assert_eq!(heading.to_string(), "Out of bounds at x[1008]");
    assert_eq!(
        caption.to_string(),
        "Thread 240 of block 3 writes it on line 5. The array has 1,000 elements, counted from 0."
    );
    assert_eq!(
        [texts(&picture.markup, "element"), texts(&picture.markup, "culprit")].concat(),
        ["997", "998", "999", "1008"]
    );
}

#[test]
fn a_wgsl_launch_has_its_grid_alone() {
    let history = history("kernel idle() workgroup(64) {}\nstream(gpu0).launch(idle(), over: 1024)");
    let headings: Vec<_> = sections(&history, 0).iter().map(|section| section.heading.to_string()).collect();
    assert_eq!(headings, ["16 groups of 64 threads"]);
}

#[test]
fn sycl_has_its_own_words_and_its_own_order_of_axes() {
    let thread = ThreadAccess { block: [3, 1, 0], thread: [5, 2, 0], line: 5.into(), access: LaunchAccess::Store };
    let mishap = Mishap { code: Code::OutOfBounds, array: 0, offset: 4032, threads: vec![thread] };
    let few = WarpRequest { lanes: 0b11, ..request(5, 1, 1, 1) };
    let history = changed_launches(vec![few], vec![mishap], |record| {
        (record.dialect, record.grid, record.block) = (Dialect::Sycl, [4, 2, 1], [32, 8, 1]);
        (record.figures.shared_bytes, record.figures.terms.blocks_ns) = (1024, 5);
    });
    let (launch, shown) = (Launch::of(&history, CommandId(0)).unwrap(), sections(&history, 0));
    assert!(shown[0].caption.to_string().starts_with("Work-item (2, 5) of work-group (1, 3) writes it"));
    assert_eq!(shown[1].heading.to_string(), "2 × 4 work-groups of 8 × 32 work-items");
    assert!(shown[2].caption.to_string().ends_with("2 of the sub-group's 32 work-items take part."));
    assert_eq!(launch.warp_names(), ["work-group (0, 3) · sub-group 1"]);

    let words = |section: &Section| {
        let markup = &section.picture.markup;
        format!("{} {} {:?}", section.heading, section.caption, texts(&format!("<g class='all'>{markup}</g>"), "all"))
    };
    let cards = launch.cards(214.0).into_iter().map(|(_, words)| words);
    let all = shown.iter().map(words).chain(cards).collect::<String>().to_lowercase();
    assert!(all.contains("local memory: 1 kib") && all.contains("starting work-groups"), "{all}");
    assert!(["thread", "block", "warp", "shared"].iter().all(|word| !all.contains(word)), "{all}");
}

#[test]
fn an_occupancy_that_rounds_to_nothing_is_not_called_zero() {
    for (percent, expected) in [(0, "Occupancy: under 1%."), (50, "Occupancy: 50%.")] {
        let history = changed_launches(Vec::new(), Vec::new(), |record| record.figures.occupancy_percent = percent);
        let (_, figures) = Launch::of(&history, CommandId(0)).unwrap().cards(214.0).remove(0);
        assert!(figures.contains(expected), "{figures}");
    }
}
