//! The `linalg` library against nalgebra, by residuals.

use super::{both_back_ends, numbers};
use crate::running::Runner;
use dagscope::backend::BackendKind;
use nalgebra::DMatrix;

type Matrix = DMatrix<f64>;

/// The empty and the trivial problem, and those around one and two blocks, which is also a `gemm` tile.
const SIZES: [usize; 9] = [0, 1, 2, 31, 32, 33, 63, 64, 65];

const PRELUDE: &str = "use linalg
let q = queue(gpu0, in_order: true); let all = []
fn fresh(T, n) { let p = malloc_device(gpu0, T, n); all.push(p); return p }
fn send(values) { let p = fresh(f32, len(values)); q.copy(p, array(f32, values)).wait(); return p }
fn show(T, p) { let a = array(T, len(p)); q.copy(a, p).wait(); print(a) }
let info = fresh(i32, 1)
";

/// Multiples of 1/64, which `f32` holds exactly.
fn random(rows: usize, columns: usize, seed: u64) -> Matrix {
    let mut dice = super::Dice::new(seed);
    Matrix::from_fn(rows, columns, |_, _| dice.below(257) as f64 / 64.0 - 2.0)
}

fn positive_definite(n: usize) -> Matrix {
    let root = random(n, n, 3);
    (&root * root.transpose() + Matrix::identity(n, n) * n as f64).map(|value| (value * 4.0).round() / 4.0)
}

fn sent(matrix: &Matrix) -> String {
    format!("send({:?})", matrix.transpose().as_slice())
}

/// Each printed array. The program must give no error and no warning.
fn run(runner: &mut Runner, program: &str) -> Vec<Vec<f64>> {
    let report = runner.report(&format!("{PRELUDE}{program}\nq.wait(); for p in all {{ free(p) }}"), &[]);
    assert!(report.findings.iter().all(|finding| finding.code.to_string() == "pageable_copy"), "{:?}", report.findings);
    report.output.iter().map(|line| numbers(line)).collect()
}

#[track_caller]
fn assert_close(found: &Matrix, wanted: &Matrix, scale: f64) {
    let allowed = 8.0 * f64::from(f32::EPSILON) * (1.0 + found.nrows().max(found.ncols()) as f64).sqrt() * scale;
    assert!((found - wanted).norm() <= allowed, "{:?}: {} is above {allowed}", found.shape(), (found - wanted).norm());
}

/// Each size on both back ends, and the largest on WebGPU alone, which is quicker in a test build.
fn for_each_size(check: impl Fn(&mut Runner, usize)) {
    let mut runners = both_back_ends();
    runners.iter_mut().for_each(|runner| SIZES.into_iter().for_each(|n| check(runner, n)));
    check(&mut runners[1], 512);
}

fn check_gemm(runner: &mut Runner, device: &str, [m, n, k]: [usize; 3]) {
    let (a, b) = (random(m, k, 1), random(k, n, 2));
    let out = run(
        runner,
        &format!(
            "{device}\nlet c = fresh(f32, {m} * {n}); gemm(q, {m}, {n}, {k}, {}, {}, c); show(f32, c)",
            sent(&a),
            sent(&b)
        ),
    );
    assert_close(&Matrix::from_row_slice(m, n, &out[0]), &(&a * &b), a.norm() * b.norm());
}

#[test]
fn gemm_multiplies() {
    for_each_size(|runner, n| check_gemm(runner, "", [n; 3]));
    for mut runner in both_back_ends() {
        [[3, 70, 17], [129, 1, 5], [4, 4, 0], [127, 130, 9]]
            .into_iter()
            .for_each(|shape| check_gemm(&mut runner, "", shape));
        for (group, local) in [(1, 64), (16, 1024), (64, 256), (100, 4096), (256, 300), (256, 5120)] {
            let device = format!("device gpu0 {{ max_work_group_size: {group}, local_mem_size: {local} }}");
            check_gemm(&mut runner, &device, [37, 21, 19]);
        }
    }
}

/// Gives `info`.
fn check_getrf(runner: &mut Runner, a: &Matrix) -> f64 {
    let n = a.nrows();
    let out = run(
        runner,
        &format!(
            "let a = {}; let p = fresh(i32, {n}); getrf(q, {n}, a, p, info); show(f32, a); show(i32, p); show(i32, info)",
            sent(a)
        ),
    );
    let (factors, mut permuted) = (Matrix::from_row_slice(n, n, &out[0]), a.clone());
    out[1].iter().enumerate().for_each(|(row, &pivot)| permuted.swap_rows(row, pivot as usize - 1));
    let mut lower = factors.lower_triangle();
    lower.fill_diagonal(1.0);
    assert!(lower.iter().all(|multiplier| multiplier.abs() <= 1.0 + 1e-6), "pivoting bounds the multipliers");
    assert_close(&(&lower * factors.upper_triangle()), &permuted, 4.0 * a.norm());
    out[2][0]
}

#[test]
fn getrf_factorises_with_partial_pivoting() {
    for_each_size(|runner, n| assert_eq!(check_getrf(runner, &random(n, n, 4)), 0.0));
}

#[test]
fn getrf_names_the_first_zero_pivot_and_still_factorises() {
    for (mut runner, column) in both_back_ends().into_iter().zip([35, 0]) {
        let mut a = random(40, 40, 5);
        a.column_mut(column).fill(0.0);
        a.column_mut(38).fill(0.0);
        assert_eq!((check_getrf(&mut runner, &a), a.lu().is_invertible()), (column as f64 + 1.0, false));
    }
}

#[test]
fn gesv_and_getrs_solve() {
    for_each_size(|runner, n| {
        let (a, b) = (random(n, n, 6), random(n, 3, 7));
        let program = format!(
            "let a = {}; let b = {1}; let again = {1}; let p = fresh(i32, {n})
            gesv(q, {n}, 3, a, p, b, info); getrs(q, {n}, 3, a, p, again); show(f32, b); show(f32, again); show(i32, info)",
            sent(&a),
            sent(&b)
        );
        let out = run(runner, &program);
        let x = Matrix::from_row_slice(n, 3, &out[0]);
        assert_close(&(&a * &x), &b, a.norm() * x.norm());
        assert_eq!((&out[0], out[2][0]), (&out[1], 0.0));
    });
}

#[test]
fn gesv_leaves_b_alone_if_a_is_singular() {
    let program = "let b = send([5, 6]); gesv(q, 2, 1, send([1, 2, 2, 4]), fresh(i32, 2), b, info); show(f32, b); show(i32, info)";
    both_back_ends().iter_mut().for_each(|runner| assert_eq!(run(runner, program), [vec![5.0, 6.0], vec![2.0]]));
}

fn potrf(runner: &mut Runner, a: &Matrix) -> (Matrix, f64) {
    let out =
        run(runner, &format!("let a = {}; potrf(q, {}, a, info); show(f32, a); show(i32, info)", sent(a), a.nrows()));
    (Matrix::from_row_slice(a.nrows(), a.nrows(), &out[0]), out[1][0])
}

#[test]
fn potrf_gives_the_lower_factor_and_leaves_the_upper_triangle() {
    for_each_size(|runner, n| {
        let a = positive_definite(n);
        let (factored, info) = potrf(runner, &a);
        let wanted = a.clone().cholesky().unwrap().l();
        assert_close(&factored.lower_triangle(), &wanted, wanted.norm());
        assert!(
            info == 0.0 && (0..n).all(|row| (row + 1..n).all(|column| factored[(row, column)] == a[(row, column)]))
        );
    });
}

#[test]
fn potrf_names_the_first_minor_that_is_not_positive() {
    for (mut runner, row) in both_back_ends().into_iter().zip([33, 4]) {
        let mut a = positive_definite(70);
        a[(row, row)] = -1.0;
        assert_eq!((potrf(&mut runner, &a).1, a.cholesky().is_none()), (row as f64 + 1.0, true));
    }
}

fn check_geqrf(runner: &mut Runner, a: &Matrix) {
    let (m, n) = a.shape();
    let out = run(
        runner,
        &format!(
            "let a = {}; let t = fresh(f32, {}); geqrf(q, {m}, {n}, a, t); show(f32, a); show(f32, t)",
            sent(a),
            m.min(n)
        ),
    );
    let factors = Matrix::from_row_slice(m, n, &out[0]);
    let mut rebuilt = Matrix::from_fn(m, n, |row, column| if row <= column { factors[(row, column)] } else { 0.0 });
    for (column, &tau) in out[1].iter().enumerate().rev() {
        let v =
            nalgebra::DVector::from_fn(
                m,
                |row, _| if row > column { factors[(row, column)] } else { f64::from(row == column) },
            );
        assert!(tau == 0.0 || (tau * v.norm_squared() - 2.0).abs() < 1e-4, "each reflector is orthogonal");
        let projection = rebuilt.tr_mul(&v);
        rebuilt.ger(-tau, &v, &projection, 1.0);
    }
    assert_close(&rebuilt, a, a.norm());
}

#[test]
fn geqrf_gives_reflectors_that_rebuild_the_matrix() {
    for_each_size(|runner, n| check_geqrf(runner, &random(n, n, 8)));
    let mut deficient = random(40, 36, 9);
    deficient.column_mut(0).fill(0.0);
    for mut runner in both_back_ends() {
        [random(70, 33, 9), random(5, 50, 9), random(33, 70, 9), random(0, 3, 9), deficient.clone()]
            .iter()
            .for_each(|a| check_geqrf(&mut runner, a));
    }
}

#[test]
fn the_queried_size_always_suffices_and_64_bytes_less_never_does() {
    let calls = [
        "getrf(q, n, a, p, info)",
        "getrs(q, n, 2, a, p, b)",
        "gesv(q, n, 2, a, p, b, info)",
        "potrf(q, n, a, info)",
        "geqrf(q, n, n, a, b)",
    ];
    let mut runner = Runner::on(BackendKind::Dry);
    for (call, n) in calls.iter().flat_map(|call| SIZES[1..].iter().chain(&[512]).map(move |n| (call, n))) {
        let program = format!(
            "{PRELUDE}let n = {n}; let a = fresh(f32, n * n); let b = fresh(f32, 2 * n); let p = fresh(i32, n)
            let need = workspace_size {{ {call} }}
            for less in [64, 0] {{ q.set_workspace(fresh(u32, (need - less) / 4)); print(try {{ {call} }}) }}"
        );
        assert_eq!(runner.output(&program), ["workspace_too_small", "ok"], "{call} at {n}");
    }
}
