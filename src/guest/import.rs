//! The functions that a program can import, each with its signature.

use super::{Call, Guest};
use crate::runtime::Result;
use std::pin::Pin;
use std::rc::Rc;

/// The bits of a result.
pub type Reply<'a> = Pin<Box<dyn Future<Output = Result<u64>> + 'a>>;
pub type RawHandler = Rc<dyn for<'a> Fn(&'a mut Call) -> Reply<'a>>;
type ImmediateHandler = Rc<dyn Fn(&Guest, &[u64]) -> Result<u64>>;

/// It is matched by name, whatever module the program imports it from. An error that it returns ends the run.
#[derive(Clone)]
pub struct Import {
    pub name: Rc<str>,
    /// A letter for each parameter, a colon, and one for the result if there is one: `i` and `I` are integers of 32
    /// and 64 bits, and `f` and `F` floats.
    pub signature: String,
    pub(super) dispatch: Dispatch,
}

#[derive(Clone)]
pub(super) enum Dispatch {
    /// The thread's code is unwound first, so the handler may wait.
    Call { handler: RawHandler, is_step: bool },
    /// It runs on top of the thread's code, and cannot use the runtime.
    Immediate(ImmediateHandler),
}

impl Import {
    /// From an `async fn(&mut Call, numbers...) -> Result<number or ()>`. Calling it is a step, and is traced.
    pub fn new<Signature, H: Handler<Signature>>(name: &str, handler: H) -> Import {
        Import::raw(name, &H::signature(), handler.erase())
    }

    /// The handler takes its arguments from [`Call::argument`].
    pub fn raw(name: &str, signature: &str, handler: RawHandler) -> Import {
        Import { name: name.into(), signature: signature.into(), dispatch: Dispatch::Call { handler, is_step: true } }
    }

    /// From a `fn(&Guest, numbers...) -> Result<number or ()>`, which is much cheaper to call.
    pub fn immediate<Signature, H: Immediate<Signature>>(name: &str, handler: H) -> Import {
        Import { name: name.into(), signature: H::signature(), dispatch: Dispatch::Immediate(handler.erase()) }
    }

    /// Calling it is no step, unless it asks with [`Call::trace`].
    #[must_use]
    pub fn quiet(mut self) -> Import {
        if let Dispatch::Call { is_step, .. } = &mut self.dispatch {
            *is_step = false;
        }
        self
    }

    /// Drops what the slots of 32-bit arguments hold in their upper halves.
    pub(super) fn arguments(&self, slots: &[u64]) -> Vec<u64> {
        let letters = self.signature.bytes().take_while(|&letter| letter != b':');
        let trim = |(letter, &bits): (u8, &u64)| if letter.is_ascii_lowercase() { bits & 0xffff_ffff } else { bits };
        letters.zip(slots).map(trim).collect()
    }
}

/// What passes between a program and an import.
pub trait Number: 'static {
    const LETTER: &str;
    fn from_slot(bits: u64) -> Self;
    fn into_slot(self) -> u64;
}

macro_rules! numbers {
    ($($ty:ty: $letter:literal, $from:expr, $into:expr;)*) => {$(
        impl Number for $ty {
            const LETTER: &str = $letter;

            fn from_slot(bits: u64) -> Self {
                $from(bits)
            }

            fn into_slot(self) -> u64 {
                $into(self)
            }
        }
    )*};
}

numbers! {
    (): "", |_| (), |()| 0;
    bool: "i", |bits| bits != 0, u64::from;
    u32: "i", |bits| bits as u32, u64::from;
    i32: "i", |bits| bits as i32, |value| u64::from(value as u32);
    u64: "I", u64::from, u64::from;
    i64: "I", u64::cast_signed, i64::cast_unsigned;
    f32: "f", |bits| f32::from_bits(bits as u32), |value| f32::to_bits(value).into();
    f64: "F", f64::from_bits, f64::to_bits;
}

pub trait Handler<Signature> {
    fn signature() -> String;
    fn erase(self) -> RawHandler;
}

pub trait Immediate<Signature> {
    fn signature() -> String;
    fn erase(self) -> ImmediateHandler;
}

macro_rules! handlers {
    ($($ty:ident $position:literal)*) => {
        impl<Function, R: Number, $($ty: Number),*> Handler<fn($($ty),*) -> R> for Function
        where
            Function: AsyncFn(&mut Call, $($ty),*) -> Result<R> + 'static,
        {
            fn signature() -> String {
                [$($ty::LETTER,)* ":", R::LETTER].concat()
            }

            fn erase(self) -> RawHandler {
                let function = Rc::new(self);
                Rc::new(move |call| {
                    let function = function.clone();
                    Box::pin(async move {
                        let _arguments = call.arguments().to_vec();
                        (*function)(call, $($ty::from_slot(_arguments[$position])),*).await.map(R::into_slot)
                    })
                })
            }
        }

        impl<Function, R: Number, $($ty: Number),*> Immediate<fn($($ty),*) -> R> for Function
        where
            Function: Fn(&Guest, $($ty),*) -> Result<R> + 'static,
        {
            fn signature() -> String {
                [$($ty::LETTER,)* ":", R::LETTER].concat()
            }

            fn erase(self) -> ImmediateHandler {
                Rc::new(move |guest, _arguments| self(guest, $($ty::from_slot(_arguments[$position])),*).map(R::into_slot))
            }
        }
    };
}

handlers!();
handlers!(A 0);
handlers!(A 0 B 1);
handlers!(A 0 B 1 C 2);
handlers!(A 0 B 1 C 2 D 3);
handlers!(A 0 B 1 C 2 D 3 E 4);
handlers!(A 0 B 1 C 2 D 3 E 4 F 5);
handlers!(A 0 B 1 C 2 D 3 E 4 F 5 G 6);
handlers!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7);
handlers!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8);
handlers!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9);
handlers!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10);
handlers!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
