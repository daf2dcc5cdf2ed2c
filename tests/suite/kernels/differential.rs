//! The two back ends agree with each other, and with plain Rust, however slices lie.

use super::{Trial, both, floats, modules};
use oorandom::Rand32;

const FEATURES: &str = include_str!("features.dag");
const LEN: u32 = 192;

/// Where x, n, y and m lie: each as a storage and a start.
const PLACINGS: [[(u64, u32); 4]; 3] =
    [[(0, 0), (1, 0), (2, 0), (3, 0)], [(0, 1), (1, 67), (2, 3), (3, 255)], [(0, 5), (0, 200), (0, 398), (0, 591)]];

#[test]
fn every_feature_agrees_on_aligned_unaligned_and_shared_storage() {
    let (mut backends, mut random) = (both(), Rand32::new(1));
    let kernels = modules(FEATURES);
    assert!(kernels.len() >= 20);
    for (module, placing) in kernels.iter().flat_map(|module| PLACINGS.map(|placing| (module, placing))) {
        let mut trial = Trial::of(module.clone(), [LEN, 1, 1]);
        trial.storages = vec![vec![0xdead_beef; 800]; 4];
        for (position, (storage, start)) in placing.into_iter().enumerate() {
            let is_float = position % 2 == 0;
            let word = || if is_float { (random.rand_float() * 4.0 - 2.0).to_bits() } else { random.rand_u32() };
            trial.storages[storage as usize][start as usize..][..LEN as usize].fill_with(word);
            trial = trial.slice(storage, start, LEN);
        }
        let [cpu, webgpu] = backends.each_mut().map(|backend| trial.results(backend));
        assert_ne!(cpu, trial.storages, "{} changed nothing", module.name);
        for (storage, at) in (0..4).flat_map(|storage| (0..800).map(move |at| (storage, at))) {
            let (a, b) = (cpu[storage][at], webgpu[storage][at]);
            let is_y = placing[2].0 == storage as u64 && (placing[2].1..placing[2].1 + LEN).contains(&(at as u32));
            let [x, y] = [a, b].map(f32::from_bits);
            let agrees = a == b || (is_y && (x - y).abs() <= 2e-3 * x.abs().max(1.0));
            assert!(agrees, "{} with {placing:?}, word {at} of {storage}: {a:#x} ({x}) and {b:#x} ({y})", module.name);
        }
    }
}

#[test]
fn one_array_may_be_passed_twice() {
    let text = "kernel k(a: f32, x: read f32, y: read_write f32) { y[i] = a * x[i] + y[i]; }";
    let trial = Trial::new(text, [300, 1, 1]).scalar(2_f32.to_bits()).storage(floats((0..303).map(|k| k as f32)));
    let trial = trial.slice(0, 1, 300).slice(0, 1, 300);
    let expected = floats((0..303).map(|k| if (1..301).contains(&k) { 3 * k } else { k } as f32));
    for backend in &mut both() {
        assert_eq!(trial.results(backend)[0], expected);
    }
}

#[test]
fn empty_slices_have_length_zero() {
    let text = "kernel k(x: read vec4f, y: read_write f32, out: no_init u32) {
        out[0] = 5u + arrayLength(&x) + arrayLength(&y);
        if arrayLength(&y) > 0u { y[0] = x[0].x; }
    }";
    let trial = Trial::new(text, [1, 1, 1]).storage(vec![1]).slice(0, 1, 0).slice(0, 0, 0).array(vec![0]);
    for backend in &mut both() {
        assert_eq!(trial.results(backend), [[1], [5]]);
    }
}

#[test]
fn every_invocation_runs_once_whatever_the_shape_of_the_launch() {
    let body =
        "(out: read_write u32) WORKGROUP { out[gid.x + range.x * (gid.y + range.y * gid.z)] += 1u + gid.y; SYNC }";
    let cases = [
        ("", "", [1, 1, 1]),
        ("", "", [3, 50, 7]),
        ("", "", [300, 3, 2]),
        ("", "for (var k = 0u; k < gid.x % 3u; k++) {}", [257, 2, 1]),
        ("workgroup(4, 2, 3)", "", [8, 6, 9]),
        ("workgroup(4, 2, 3)", "workgroupBarrier();", [8, 6, 9]),
        // These pass WebGPU's 65,535 groups along one axis.
        ("workgroup(1)", "", [70_001, 1, 1]),
        ("workgroup(2)", "workgroupBarrier();", [4, 66_000, 2]),
    ];
    let mut backends = both();
    for (workgroup, ending, [x, y, z]) in cases {
        let text = format!("kernel k{}", body.replace("WORKGROUP", workgroup).replace("SYNC", ending));
        let trial = Trial::new(&text, [x, y, z]).array(vec![0; (x * y * z) as usize]);
        let expected: Vec<u32> = (0..x * y * z).map(|at| 1 + at / x % y).collect();
        for backend in &mut backends {
            assert!(trial.results(backend)[0] == expected, "{text} over {x} {y} {z} on {}", backend.kind());
        }
    }
}

#[test]
fn a_tiled_product_equals_the_plain_one() {
    let text =
        "kernel k(a: read u32, b: read u32, c: no_init u32, s: local u32[8][8], t: local u32[8][8]) workgroup(8, 8) {
        var sum = 0u;
        for (var tile = 0u; tile < range.x; tile += 8u) {
            s[lid.y][lid.x] = a[gid.y * range.x + tile + lid.x];
            t[lid.y][lid.x] = b[(tile + lid.y) * range.x + gid.x];
            workgroupBarrier();
            for (var k = 0; k < 8; k++) { sum += s[lid.y][k] * t[k][lid.x]; }
            workgroupBarrier();
        }
        c[gid.y * range.x + gid.x] = sum;
    }";
    let [a, b]: [Vec<u32>; 2] = [7, 11].map(|step| (0..24 * 24).map(|at| at * step % 101).collect());
    let expected: Vec<u32> =
        (0..24 * 24).map(|at| (0..24).map(|k| a[at / 24 * 24 + k] * b[k * 24 + at % 24]).sum()).collect();
    let trial = Trial::new(text, [24, 24, 1]).array(a).array(b).array(vec![0; 24 * 24]);
    for backend in &mut both() {
        assert_eq!(trial.results(backend)[2], expected);
    }
}
