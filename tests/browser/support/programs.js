// Programs that several tests use.

export const TWO_WRITERS = `//! Two writers
//! Nothing orders them.
//@ goal no race
//@ goal same launches
//@ hint Give the second launch an event to wait for.
kernel one(y: no_init f32) { y[i] = 1.0; }
let p = malloc_device(gpu0, f32, 64)
let a = stream(gpu0)
let b = stream(gpu0)
/// The <b>first</b> writer.
let first = a.launch(one(p))
b.launch(one(p))
gpu0.free_sync(p)
`;

export const TWO_WRITERS_SOLVED = TWO_WRITERS.replace("b.launch(one(p))", "b.launch(one(p), after: first)");
