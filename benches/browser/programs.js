// The programs that the browser benchmark runs.

/** A chain of tiny launches. With `cleanup = none`, every one of them stays a live node. */
export const chain = (launches, cleanup) => `set cleanup = ${cleanup}
kernel bump(y: read_write f32) { y[i] += 1.0; }
let q = queue(gpu0)
let y = buffer(f32, 1, fill: 0.0)
for batch in 0..${launches / 100} {
  for turn in 0..100 { q.launch(bump(y)) }
  q.wait()
}`;

/** The same length of chain from lines that all differ, so that no repeat can be folded away. */
export const unrolled = (launches) => `set cleanup = none
kernel bump(y: read_write f32) { y[i] += 1.0; }
let q = queue(gpu0)
let y = buffer(f32, 1, fill: 0.0)
${"q.launch(bump(y))\n".repeat(launches)}`;

export const axpy = `kernel axpy(a: f32, x: read f32, y: read_write f32) { y[i] += a * x[i]; }
let q = queue(gpu0)
let x = buffer(f32, 4_194_304, fill: 1.0)
let y = buffer(f32, 4_194_304, fill: 0.0)
for turn in 0..200 { q.launch(axpy(0.5, x, y)) }
assert(host_accessor(y, read)[7] == 100.0)`;

export const gemm = `use linalg
let q = stream(gpu0)
let n = 512
let m = [malloc_device(gpu0, f32, n * n), malloc_device(gpu0, f32, n * n), malloc_device(gpu0, f32, n * n)]
for matrix in m { q.fill(matrix, 1.0) }
for turn in 0..4 { gemm(q, n, n, n, m[0], m[1], m[2]) }
for matrix in m { gpu0.free_sync(matrix) }`;
