//! Reads and writes on the program's behalf, and the words for an access that is wrong.

use super::Guest;
use super::layout::{PAGE, PLACE, STATIC_DATA};
use super::space::{Owner, Region, Touch};
use crate::cpp::Language;
use crate::log::MemoryKind;
use crate::model::{Bytes, Code, Finding, Line};
use crate::runtime::Result;
use bytemuck::Pod;

const LONGEST_STRING: u32 = 4096;

impl Guest {
    /// Fails as a load or store of the program's own would, and counts as one.
    pub fn check_access(&self, address: u32, bytes: u32, writes: bool) -> Result<()> {
        let allows = |region: Region| region.is_on_host() && !region.freed && region.holds(address, bytes);
        if bytes == 0 {
            return Ok(());
        } else if !self.space.allocation(address).is_some_and(allows) && !self.space.region(address).is_some_and(allows)
        {
            return Err(self.explain_access(address, writes, self.line()));
        }
        self.space.note_touch(Touch { range: address..address + bytes, writes, line: self.memory().load(PLACE) });
        Ok(())
    }

    pub fn read<T: Pod>(&self, address: u32) -> Result<T> {
        self.check_access(address, size_of::<T>() as u32, false).map(|()| self.memory().load(address))
    }

    pub fn write<T: Pod>(&self, address: u32, value: T) -> Result<()> {
        self.write_bytes(address, bytemuck::bytes_of(&value))
    }

    pub fn read_bytes(&self, address: u32, bytes: u32) -> Result<Vec<u8>> {
        /// Only copies move more, and they stay inside the program's memory.
        const MOST: u32 = 256 << 20;
        self.check_access(address, bytes, false)?;
        if bytes > MOST {
            return self.fail(Code::Limit, format!("the limit for what one call can take is {}", Bytes(MOST.into())));
        }
        Ok(self.memory().load_all(address, bytes as usize))
    }

    pub fn write_bytes(&self, address: u32, bytes: &[u8]) -> Result<()> {
        self.check_access(address, bytes.len() as u32, true).map(|()| self.memory().write(address, bytes))
    }

    pub fn read_string(&self, address: u32) -> Result<String> {
        let room = self.space.allocation(address).map_or(0, |region| region.end - address);
        let bytes: Vec<u8> = self.memory().load_all(address, room.min(LONGEST_STRING) as usize);
        let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        self.check_access(address, LONGEST_STRING.min(text.len() as u32 + 1), false)?;
        Ok(String::from_utf8_lossy(text).into())
    }

    /// Why an access that begins at this address is refused.
    pub(super) fn explain_access(&self, address: u32, writes: bool, line: Line) -> Box<Finding> {
        let verb = if writes { "writes" } else { "reads" };
        let found = |code, rest: String| Finding::new(code, line, format!("line {line} {verb} {rest}"));
        let region = self.space.region(address).filter(|region| !region.is_on_host());
        let region = region.or_else(|| self.space.allocation(address)).or_else(|| self.space.neighbour(address));
        Box::new(match region.filter(|_| address >= STATIC_DATA) {
            _ if address < PAGE => found(Code::Crash, "through a null pointer".into()),
            Some(region) if region.freed => {
                let (what, freed) = (self.label(&region), region.freed_on());
                let when = freed.map_or("has been freed".into(), |freed| format!("line {freed} freed"));
                let finding = found(Code::UseAfterFree, format!("{what}, which {when}. Free it after its last use"));
                Finding { related_lines: freed.into_iter().collect(), ..finding }
            }
            Some(region @ Region { owner: Owner::Runtime { .. }, .. }) if !region.is_on_host() => {
                let (what, advice) = (self.label(&region), self.advice_for_device_memory(&region));
                let finding =
                    found(Code::WrongDevice, format!("{what} on the host, but it is device memory. {advice}"));
                Finding { related_lines: self.made_on(&region).into_iter().collect(), ..finding }
            }
            Some(region @ Region { owner: Owner::Runtime { .. } | Owner::Heap { .. }, .. }) => {
                let finding = found(Code::OutOfBounds, self.describe_miss(&region, address));
                Finding { related_lines: self.made_on(&region).into_iter().collect(), ..finding }
            }
            Some(Region { owner: Owner::Stack, .. }) => {
                found(Code::Crash, "outside its thread's stack. Is an index of a local array too large?".into())
            }
            _ => found(
                Code::Crash,
                format!(
                    "address {address:#x}, where the program has no memory. The pointer is null or was never set, or its index is far too large"
                ),
            ),
        })
    }

    fn made_on(&self, region: &Region) -> Option<Line> {
        match &region.owner {
            Owner::Heap { made, .. } => Some(self.line_of(*made)),
            _ => region.memory().map(|memory| memory.line()),
        }
        .filter(|line| line.is_known())
    }

    pub(super) fn label(&self, region: &Region) -> String {
        match (region.memory(), self.object_at(region.start), self.made_on(region)) {
            (Some(memory), ..) => memory.label(),
            (_, Some(object), _) => format!("`{}`", object.name),
            (_, _, Some(line)) => format!("the memory made on line {line}"),
            _ => "memory".into(),
        }
    }

    fn describe_miss(&self, region: &Region, address: u32) -> String {
        let element = region.memory().map(|memory| memory.element_type());
        let size = element.or_else(|| Some(self.object_at(region.start)?.element)).map_or(1, |element| element.size());
        let (bytes, unit) = (u64::from(region.end - region.start), if size == 1 { "byte" } else { "element" });
        let offset =
            i64::from(if address < region.start { address } else { address.max(region.end) }) - i64::from(region.start);
        let (index, count) = (offset.div_euclid(size as i64), bytes / size);
        let plural = if count == 1 { "" } else { "s" };
        let hint = match bytes {
            0 => ". Was its size too large? `size_t` has 32 bits here, so 4 GiB wraps round to 0",
            _ if bytes % size != 0 => ". Was its size given in elements, not bytes?",
            _ => "",
        };
        format!("{unit} {index} of {}, which has {count} {unit}{plural}{hint}", self.label(region))
    }

    fn advice_for_device_memory(&self, region: &Region) -> &'static str {
        match (self.compiled.language, region.memory().map(|memory| memory.kind())) {
            (_, Some(MemoryKind::Buffer)) => "Use a `host_accessor` of the buffer",
            (Language::Cuda, _) => "Copy it with `cudaMemcpy`, or allocate it with `cudaMallocManaged`",
            (Language::Hip, _) => "Copy it with `hipMemcpy`, or allocate it with `hipMallocManaged`",
            (Language::Sycl, _) => "Copy it with `queue::memcpy`, or allocate it with `malloc_shared`",
        }
    }
}
