//! Course experiments come out as they did on a real GPU. `tests/experiments/measured.tsv` has its times.

use crate::running::project_path;
use dagscope::backend::BackendKind;
use dagscope::cpp::{Flags, Program, SourceFile};
use dagscope::host::RunOptions;

#[test]
fn the_same_way_wins_by_a_ratio_within_a_factor_of_two() {
    let read = |name: &str| std::fs::read_to_string(project_path("tests/experiments").join(name)).unwrap();
    let mut wrong = Vec::new();
    for row in read("measured.tsv").lines().skip(1) {
        let (name, real) = (row.split('\t').next().unwrap(), row.rsplit('\t').next().unwrap().parse::<f64>().unwrap());
        let files = [format!("{name}.cu"), "timing.h".into()].map(|file| SourceFile::new(&file, &read(&file)));
        let options = RunOptions { record: false, ..RunOptions::default() };
        let report = super::report_with(&Program::new(files.into(), Flags::default()), BackendKind::Cpu, &options);
        assert!(!report.has_errors(), "{name}: {:?}", report.findings);
        let ours: f64 = report.output[0].rsplit(' ').next().unwrap().parse().unwrap();
        println!("{name}: {ours:.2}, real {real:.2}");
        if ours <= 1.05 || !(real / 2.0..=real * 2.0).contains(&ours) {
            wrong.push(format!("{name}: {ours}, real {real}"));
        }
    }
    assert_eq!(wrong, [""; 0]);
}
