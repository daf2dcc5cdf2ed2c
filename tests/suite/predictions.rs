//! Predictions are judged by all that their statement does.

use crate::running::Runner;
use dagscope::host::RunOptions;
use dagscope::lesson::{Answer, Lesson, Notes, Question, Quiz, RunFigures, lessons};

fn options(overrides: &[&str]) -> RunOptions {
    RunOptions { overrides: overrides.iter().map(ToString::to_string).collect(), ..RunOptions::default() }
}

fn questions(text: &str, overrides: &[&str]) -> Vec<Question> {
    let mut quiz = Quiz::new(&Notes::parse(text));
    Runner::cpu().events(text, &options(overrides)).iter().for_each(|event| quiz.observe(event));
    quiz.questions()
}

fn right(text: &str) -> Vec<String> {
    questions(text, &[])[0]
        .answer
        .choices()
        .iter()
        .filter(|it| it.right)
        .map(|it| format!("{} {}", it.label, it.fact))
        .collect()
}

#[test]
fn what_happens_inside_a_call_counts_even_if_it_is_caught() {
    let take = "fn take() {\nreturn malloc_device(gpu0, f32, bytes: 2 GiB)\n}\n//@ predict finding\n";
    assert_eq!(right(&format!("{take}take()")), ["out of memory "]);
    assert_eq!(right(&format!("{take}print(try {{ take() }})")), ["out of memory "]);
    assert_eq!(right(&format!("{take}print(1)\ntake()")), ["nothing "]);
}

#[test]
fn a_race_is_right_under_every_seed_whatever_else_is_found() {
    for seed in 0..8 {
        let asked = questions(Lesson::named("schedules").unwrap().text, &[&format!("schedule={seed}")]);
        assert!(asked[0].answer.accepts_spelled("race") && !asked[0].answer.accepts_spelled("nothing"), "{seed}");
    }
}

#[test]
fn a_wait_that_never_ends_blocks_and_one_for_nothing_does_not() {
    let start = "let b = buffer(f32, 1, fill: 0); let h = host_accessor(b)\nlet e = queue(gpu0).fill(b, 1)\n";
    assert_eq!(right(&format!("{start}//@ predict blocks\ne.wait()")), ["Yes for ever"]);
    assert_eq!(right("device gpu0 { like: h100 }\n//@ predict blocks\ngpu0.synchronize()"), ["No "]);
}

#[test]
fn a_typed_answer_needs_the_numbers_and_no_wrong_words() {
    let printed = Answer::Text("result 1.0 [2, -3]".into());
    for (typed, is_right) in
        [("1 2 -3", true), ("Result: 1.00, [2,-3]", true), ("1 2 3", false), ("later 1 2 -3", false), ("", false)]
    {
        assert_eq!(printed.accepts(&[], typed), is_right, "{typed}");
    }
    assert!(Answer::Text("done".into()).accepts(&[], " Done") && !Answer::Text("done".into()).accepts(&[], ""));
}

#[test]
fn an_author_gives_choices_and_every_bundled_question_has_an_explanation() {
    let asked = &questions("//@ predict choice: Why?\n//@ wrong a: b\n//@ right c\n//@ because It is.\n1", &[])[0];
    assert_eq!((&*asked.prompt, &*asked.explanation, &*asked.answer.choices()[0].label), ("Why?", "It is.", "a: b"));
    assert!(asked.answer.accepts(&[1], "") && !asked.answer.accepts(&[0], ""));
    assert_eq!(Notes::parse("//@ predict choice\n//@ wrong a\n1").errors.len(), 1);
    for version in lessons()
        .iter()
        .flat_map(|lesson| &lesson.versions)
        .filter(|it| it.language.is_none() && it.text.contains("//@ predict"))
    {
        let asked = questions(&version.text, &[]);
        assert!(
            !asked.is_empty() && asked.iter().all(|question| question.explanation.ends_with(['.', '?', '!'])),
            "{asked:?}"
        );
    }
}

#[test]
fn a_search_for_seeds_ignores_lines_that_only_tell_the_time() {
    let text = "let p = malloc_host(f32, 1); let q = queue(gpu0); q.fill(p, 1); q.fill(p, 2); q.wait()\nprint(now()); print(p[0])";
    let run = |setting: &str| {
        let mut figures = RunFigures::default();
        Runner::cpu().events(text, &options(&[setting])).iter().for_each(|event| figures.observe(event));
        figures
    };
    let (usual, slowed) = (run("schedule=0"), run("clock_scale=997"));
    let others: Vec<RunFigures> = (1..20).map(|seed| run(&format!("schedule={seed}"))).collect();
    assert!(others.iter().any(|other| other.output[0] != usual.output[0] && other.output[1] == usual.output[1]));
    for other in others {
        assert_eq!(other.departure_from(&usual, &slowed).is_some(), other.output[1] != usual.output[1]);
    }
}
