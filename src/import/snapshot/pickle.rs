//! A pickle of plain data, as a table of values. The operations that would name or call Python code are refused.
//!
//! Values refer to each other by position, so what the file shares stays shared and no nesting makes anything recurse.
//! That is why no library does this: serde-pickle copies a frame for each event that names it, drops nested values by
//! recursion, and fails on some of PyTorch's files.

use crate::import::Problem;

/// About seven for each event of a snapshot.
const MOST_VALUES: usize = 32_000_000;
const DEEPEST: usize = 64;

pub type Id = u32;

pub enum Value<'a> {
    Integer(i64),
    Text(&'a str),
    /// A list, a tuple or a set.
    List(Vec<Id>),
    /// Keys and values in turn.
    Dictionary(Vec<Id>),
    /// Anything that a snapshot's reader has no use for.
    Other,
}

/// The operations that write plain data in protocols 2 to 5, named as in Python's `pickletools`, and those that bring
/// in code.
#[derive(Clone, Copy, strum::FromRepr)]
#[repr(u8)]
enum Operation {
    Proto = 0x80,
    Frame = 0x95,
    Stop = b'.',
    Mark = b'(',
    Memoize = 0x94,
    BinPut = b'q',
    LongBinPut = b'r',
    BinGet = b'h',
    LongBinGet = b'j',

    None = b'N',
    NewTrue = 0x88,
    NewFalse = 0x89,
    BinInt = b'J',
    BinInt1 = b'K',
    BinInt2 = b'M',
    Long1 = 0x8a,
    BinFloat = b'G',
    ShortBinUnicode = 0x8c,
    BinUnicode = b'X',
    ShortBinBytes = b'C',
    BinBytes = b'B',

    EmptyList = b']',
    EmptyTuple = b')',
    EmptySet = 0x8f,
    EmptyDict = b'}',
    Tuple = b't',
    Tuple1 = 0x85,
    Tuple2 = 0x86,
    Tuple3 = 0x87,
    Append = b'a',
    Appends = b'e',
    SetItem = b's',
    SetItems = b'u',
    AddItems = 0x90,

    Global = b'c',
    StackGlobal = 0x93,
    Inst = b'i',
}

/// Why an operation fails.
enum Fault {
    Ends,
    Senseless,
    Code,
    TooDeep,
}

pub struct Pickle<'a> {
    values: Vec<Value<'a>>,
    pub root: Id,
}

#[derive(Default)]
struct Reader<'a> {
    rest: &'a [u8],
    values: Vec<Value<'a>>,
    stack: Vec<Id>,
    /// The stack's height at each open mark.
    marks: Vec<usize>,
    memo: Vec<Id>,
}

impl<'a> Pickle<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, Problem> {
        let mut reader = Reader { rest: bytes, ..Reader::default() };
        while reader.values.len().max(reader.memo.len()) <= MOST_VALUES {
            let offset = bytes.len() - reader.rest.len();
            match reader.step() {
                Ok(None) => {}
                Ok(Some(root)) => return Ok(Pickle { values: reader.values, root }),
                Err(Fault::Ends) => return Err(Problem::EndsEarly),
                Err(Fault::Senseless) => return Err(Problem::DamagedPickle { offset }),
                Err(Fault::Code) => return Err(Problem::PickledCode { offset }),
                Err(Fault::TooDeep) => return Err(Problem::TooDeep),
            }
        }
        Err(Problem::TooMany(MOST_VALUES, "values"))
    }

    pub fn get(&self, id: Id) -> &Value<'a> {
        &self.values[id as usize]
    }
}

impl<'a> Reader<'a> {
    /// Carries out one operation. The last gives the root.
    fn step(&mut self) -> Result<Option<Id>, Fault> {
        use Operation as Op;
        let (operation, height) = (Op::from_repr(self.bytes(1)?[0]).ok_or(Fault::Senseless)?, self.stack.len());
        let operand = match operation {
            Op::Proto | Op::BinPut | Op::BinGet | Op::BinInt1 => self.bytes(1)?,
            Op::BinInt2 => self.bytes(2)?,
            Op::LongBinPut | Op::LongBinGet | Op::BinInt => self.bytes(4)?,
            Op::Frame | Op::BinFloat => self.bytes(8)?,
            Op::Long1 | Op::ShortBinUnicode | Op::ShortBinBytes => self.counted_bytes(1)?,
            Op::BinUnicode | Op::BinBytes => self.counted_bytes(4)?,
            _ => &[],
        };
        let done = match operation {
            Op::Global | Op::StackGlobal | Op::Inst => return Err(Fault::Code),
            Op::Mark if self.marks.len() == DEEPEST => return Err(Fault::TooDeep),
            Op::Stop => return self.stack.pop().map(Some).ok_or(Fault::Senseless),
            Op::Proto | Op::Frame => Some(()),
            Op::Mark => {
                self.marks.push(height);
                Some(())
            }
            Op::Memoize => self.remember(self.memo.len()),
            Op::BinPut | Op::LongBinPut => self.remember(unsigned(operand)),
            Op::BinGet | Op::LongBinGet => self.memo.get(unsigned(operand)).map(|&id| self.stack.push(id)),

            Op::NewFalse => self.push(Value::Integer(0)),
            Op::NewTrue => self.push(Value::Integer(1)),
            Op::BinInt1 | Op::BinInt2 => self.push(Value::Integer(unsigned(operand) as i64)),
            Op::BinInt | Op::Long1 => self.push(signed(operand)),
            Op::ShortBinUnicode | Op::BinUnicode => {
                self.push(str::from_utf8(operand).map_or(Value::Other, Value::Text))
            }
            Op::None | Op::BinFloat | Op::ShortBinBytes | Op::BinBytes => self.push(Value::Other),

            Op::EmptyList | Op::EmptyTuple | Op::EmptySet => self.push(Value::List(Vec::new())),
            Op::EmptyDict => self.push(Value::Dictionary(Vec::new())),
            Op::Tuple1 => self.gather(height.checked_sub(1)),
            Op::Tuple2 => self.gather(height.checked_sub(2)),
            Op::Tuple3 => self.gather(height.checked_sub(3)),
            Op::Append => self.extend(height.checked_sub(1)),
            Op::SetItem => self.extend(height.checked_sub(2)),
            Op::Tuple => self.marks.pop().and_then(|mark| self.gather(Some(mark))),
            Op::Appends | Op::SetItems | Op::AddItems => self.marks.pop().and_then(|mark| self.extend(Some(mark))),
        };
        done.map(|()| None).ok_or(Fault::Senseless)
    }

    fn bytes(&mut self, count: usize) -> Result<&'a [u8], Fault> {
        self.rest.split_off(..count).ok_or(Fault::Ends)
    }

    /// Bytes that follow their number, which is `width` bytes wide.
    fn counted_bytes(&mut self, width: usize) -> Result<&'a [u8], Fault> {
        let count = unsigned(self.bytes(width)?);
        self.bytes(count)
    }

    fn push(&mut self, value: Value<'a>) -> Option<()> {
        self.stack.push(self.values.len().try_into().ok()?);
        self.values.push(value);
        Some(())
    }

    /// Picklers number their slots in order, from 0 or from 1.
    fn remember(&mut self, slot: usize) -> Option<()> {
        let top = *self.stack.last()?;
        if slot <= self.memo.len() + 1 {
            self.memo.resize(self.memo.len().max(slot + 1), top);
        }
        self.memo.get_mut(slot).map(|kept| *kept = top)
    }

    /// Makes a list of the stack from `start` up.
    fn gather(&mut self, start: Option<usize>) -> Option<()> {
        let items = self.stack.split_off(start.filter(|&start| start <= self.stack.len())?);
        self.push(Value::List(items))
    }

    /// Moves the stack from `start` up into the list or dictionary below it.
    fn extend(&mut self, start: Option<usize>) -> Option<()> {
        let target = *self.stack.get(start?.checked_sub(1)?)?;
        let (Value::List(items) | Value::Dictionary(items)) = &mut self.values[target as usize] else { return None };
        items.extend(self.stack.drain(start?..));
        Some(())
    }
}

/// At most four bytes, the lowest first.
fn unsigned(digits: &[u8]) -> usize {
    digits.iter().rev().fold(0, |number, &digit| number << 8 | usize::from(digit))
}

/// Bytes in two's complement, the lowest first.
fn signed(digits: &[u8]) -> Value<'_> {
    let sign = if digits.last().is_some_and(|&highest| highest >= 0x80) { -1 } else { 0 };
    match digits.len() {
        0..=8 => Value::Integer(digits.iter().rev().fold(sign, |number, &digit| number << 8 | i64::from(digit))),
        _ => Value::Other,
    }
}
