//! Runs in which the `choices` setting is the scheduler.

use super::random_program;
use crate::running::Runner;
use dagscope::host::RunOptions;
use dagscope::lesson::{Lesson, RunFigures};
use dagscope::log::Event;
use std::collections::BTreeSet;

/// Every way in which a program can end, over all its choices.
fn endings(text: &str) -> BTreeSet<String> {
    let (mut untried, mut endings) = (vec![Vec::new()], BTreeSet::new());
    while let Some(choices) = untried.pop() {
        let options = RunOptions { overrides: vec![format!("choices={choices:?}")], ..RunOptions::default() };
        let (mut figures, mut made) = (RunFigures::default(), Vec::<u32>::new());
        for event in Runner::cpu().events(text, &options) {
            figures.observe(&event);
            if let Event::Chose { offered, chosen, .. } = event {
                let others = (1..offered.len() as u32).filter(|_| made.len() >= choices.len());
                untried.extend(others.map(|other| [&made[..], &[other]].concat()));
                made.push(chosen);
            }
        }
        let ending = figures.fatal_finding().map_or(figures.output.join(" "), |(code, _)| code.to_string());
        if endings.insert(ending.clone()) {
            println!("{ending}: {choices:?}");
        }
    }
    endings
}

#[test]
fn the_choices_reach_every_legal_ending_and_no_other() {
    let of_lesson = |name| Vec::from_iter(endings(Lesson::named(name).unwrap().text));
    assert_eq!(of_lesson("be-the-scheduler"), ["7.0", "8.0"]);
    assert_eq!(of_lesson("read-too-early"), ["1.0 0.0", "1.0 1.0"]);
    assert_eq!(of_lesson("force-a-deadlock"), ["deadlock", "finished"]);
}

#[test]
fn a_program_without_races_prints_the_same_under_any_choices() {
    let mut runner = Runner::cpu();
    for seed in 0..10 {
        let text = random_program(seed);
        let choices: Vec<u64> = (0..200).map(|turn| (turn * turn + seed) % 3).collect();
        assert_eq!(runner.report(&text, &[&format!("choices={choices:?}")]).output, runner.output(&text), "{seed}");
    }
}
