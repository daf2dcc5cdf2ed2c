//! The calls through which the C library reaches files, arguments and chance. There is no environment or network.

use super::files::{FOLDER, Files, Node, Opening};
use crate::guest::{Guest, Import};
use crate::runtime::Result;
use errno::Errno;

pub mod errno {
    pub type Errno = u32;

    pub const NONE: Errno = 0;
    pub const BAD_DESCRIPTOR: Errno = 8;
    pub const EXISTS: Errno = 20;
    pub const INVALID: Errno = 28;
    pub const IS_FOLDER: Errno = 31;
    pub const TOO_MANY_OPEN: Errno = 33;
    pub const NAME_TOO_LONG: Errno = 37;
    pub const NO_SUCH_FILE: Errno = 44;
    pub const NO_SPACE: Errno = 51;
    pub const NOT_IMPLEMENTED: Errno = 52;
    pub const CANNOT_SEEK: Errno = 70;
}

const LONGEST_PATH: u32 = 4096;
const MOST_PIECES: u32 = 1024;
const MOST_RANDOM_BYTES: u32 = 1 << 16;
const STANDARD_ERROR: u32 = 2;

/// An error for the program, or one that ends the run.
enum Failure {
    Errno(Errno),
    Fatal(Box<crate::model::Finding>),
}

impl From<Errno> for Failure {
    fn from(errno: Errno) -> Failure {
        Failure::Errno(errno)
    }
}

impl From<Box<crate::model::Finding>> for Failure {
    fn from(error: Box<crate::model::Finding>) -> Failure {
        Failure::Fatal(error)
    }
}

type Done = std::result::Result<(), Failure>;

fn reply(done: Done) -> Result<Errno> {
    match done {
        Ok(()) => Ok(errno::NONE),
        Err(Failure::Errno(errno)) => Ok(errno),
        Err(Failure::Fatal(error)) => Err(error),
    }
}

/// Each call's name is its function's.
macro_rules! calls {
    ($(fn $name:ident($guest:ident $(, $parameter:ident: $ty:ty)*) $body:block)*) => {
        $(#[allow(clippy::too_many_arguments)] fn $name($guest: &Guest $(, $parameter: $ty)*) -> Done $body)*

        pub fn imports() -> Vec<Import> {
            vec![$(Import::immediate(stringify!($name), |guest: &Guest $(, $parameter: $ty)*| {
                reply($name(guest $(, $parameter)*))
            })),*]
        }
    };
}

calls! {
    fn args_sizes_get(guest, count: u32, bytes: u32) {
        let arguments = &guest.system.arguments;
        guest.write(count, arguments.len() as u32)?;
        Ok(guest.write(bytes, arguments.iter().map(|argument| argument.len() as u32 + 1).sum::<u32>())?)
    }

    fn args_get(guest, pointers: u32, texts: u32) {
        let (mut starts, mut all) = (Vec::new(), Vec::new());
        for argument in &guest.system.arguments {
            starts.push(texts.wrapping_add(all.len() as u32));
            all.extend(argument.bytes().chain([0]));
        }
        guest.write_bytes(pointers, bytemuck::cast_slice(&starts))?;
        Ok(guest.write_bytes(texts, &all)?)
    }

    fn environ_sizes_get(guest, count: u32, bytes: u32) {
        guest.write(count, 0u32)?;
        Ok(guest.write(bytes, 0u32)?)
    }

    fn random_get(guest, address: u32, bytes: u32) {
        let mut random = guest.system.random.borrow_mut();
        let bytes = (bytes <= MOST_RANDOM_BYTES).then_some(bytes).ok_or(errno::INVALID)?;
        Ok(guest.write_bytes(address, &(0..bytes).map(|_| random.rand_u32() as u8).collect::<Vec<_>>())?)
    }

    fn fd_write(guest, descriptor: u32, list: u32, count: u32, out: u32) {
        let mut written = 0u32;
        for [address, bytes] in pieces(guest, list, count)? {
            let piece = guest.read_bytes(address, bytes)?;
            match descriptor {
                1 | STANDARD_ERROR => guest.system.output.write(guest, descriptor == STANDARD_ERROR, &piece)?,
                _ => files(guest).write(descriptor, &piece)?,
            }
            written = written.wrapping_add(bytes);
        }
        if guest.system.output.has_lines() {
            guest.refuel(-1);
        }
        Ok(guest.write(out, written)?)
    }

    fn fd_read(guest, descriptor: u32, list: u32, count: u32, out: u32) {
        let (mut files, mut read) = (files(guest), 0);
        // Standard input is empty.
        for [address, bytes] in pieces(guest, list, count)?.into_iter().filter(|_| descriptor != 0) {
            let piece = files.read(descriptor, bytes)?;
            guest.write_bytes(address, piece)?;
            read += piece.len() as u32;
        }
        Ok(guest.write(out, read)?)
    }

    fn fd_seek(guest, descriptor: u32, offset: i64, whence: u32, out: u32) {
        let mut files = files(guest);
        let node = files.get(descriptor).map_err(|_| errno::CANNOT_SEEK)?.node;
        let (size, open) = (files.size(node), files.get(descriptor)?);
        let from = [0, open.position, size].get(whence as usize).and_then(|from| from.checked_add_signed(offset));
        open.position = from.ok_or(errno::INVALID)?;
        Ok(guest.write(out, open.position)?)
    }

    fn fd_tell(guest, descriptor: u32, out: u32) {
        fd_seek(guest, descriptor, 0, 1, out)
    }

    fn fd_close(guest, descriptor: u32) {
        Ok(if descriptor > FOLDER { files(guest).close(descriptor) } else { Ok(()) }?)
    }

    fn fd_sync(guest, descriptor: u32) {
        Ok(node_of(guest, descriptor).map(drop)?)
    }

    fn fd_fdstat_get(guest, descriptor: u32, out: u32) {
        let appends = files(guest).get(descriptor).is_ok_and(|open| open.appends);
        Ok(guest.write(out, [kind(node_of(guest, descriptor)?) | u64::from(appends) << 16, u64::MAX, u64::MAX])?)
    }

    fn fd_fdstat_set_flags(guest, descriptor: u32, flags: u32) {
        Ok(files(guest).get(descriptor).map(|open| open.appends = flags & 1 == 1)?)
    }

    fn fd_filestat_get(guest, descriptor: u32, out: u32) {
        describe(guest, node_of(guest, descriptor)?, out)
    }

    fn fd_filestat_set_size(guest, descriptor: u32, size: u64) {
        let node = node_of(guest, descriptor)?.ok_or(errno::INVALID)?;
        Ok(files(guest).resize(node, size).map(drop)?)
    }

    fn fd_prestat_get(guest, descriptor: u32, out: u32) {
        (descriptor == FOLDER).then_some(()).ok_or(errno::BAD_DESCRIPTOR)?;
        Ok(guest.write(out, [0u32, 1])?)
    }

    fn fd_prestat_dir_name(guest, _descriptor: u32, out: u32, _bytes: u32) {
        Ok(guest.write(out, b'/')?)
    }

    fn path_open(guest, folder: u32, _lookup: u32, text: u32, bytes: u32, how: u32, _rights: u64, _inherited: u64, flags: u32, out: u32) {
        let how = Opening { creates: how & 1 != 0, must_be_new: how & 4 != 0, truncates: how & 8 != 0, appends: flags & 1 != 0 };
        let path = path(guest, folder, text, bytes)?;
        Ok(guest.write(out, files(guest).open(path, how)?)?)
    }

    fn path_filestat_get(guest, folder: u32, _lookup: u32, text: u32, bytes: u32, out: u32) {
        let path = path(guest, folder, text, bytes)?;
        let node = files(guest).find(&path)?;
        describe(guest, Some(node), out)
    }

    fn path_create_directory(guest, folder: u32, text: u32, bytes: u32) {
        let path = path(guest, folder, text, bytes)?;
        Ok(files(guest).add(path, Node::Folder)?)
    }

    fn path_unlink_file(guest, folder: u32, text: u32, bytes: u32) {
        let path = path(guest, folder, text, bytes)?;
        Ok(files(guest).remove(&path).map(drop)?)
    }

    fn path_rename(guest, folder: u32, text: u32, bytes: u32, new_folder: u32, new_text: u32, new_bytes: u32) {
        let (old, new) = (path(guest, folder, text, bytes)?, path(guest, new_folder, new_text, new_bytes)?);
        let mut files = files(guest);
        let node = files.remove(&old)?;
        _ = files.remove(&new);
        Ok(files.add(new, node).inspect_err(|_| _ = files.add(old, node))?)
    }
}

fn files(guest: &Guest) -> std::cell::RefMut<'_, Files> {
    guest.system.files.borrow_mut()
}

/// The address and length of each.
fn pieces(guest: &Guest, list: u32, count: u32) -> std::result::Result<Vec<[u32; 2]>, Failure> {
    let count = (count <= MOST_PIECES).then_some(count).ok_or(errno::INVALID)?;
    Ok(bytemuck::pod_collect_to_vec(&guest.read_bytes(list, 8 * count)?))
}

fn path(guest: &Guest, folder: u32, text: u32, bytes: u32) -> std::result::Result<String, Failure> {
    let bytes = (bytes <= LONGEST_PATH).then_some(bytes).ok_or(errno::NAME_TOO_LONG)?;
    Ok(files(guest).resolve(folder, &String::from_utf8_lossy(&guest.read_bytes(text, bytes)?))?)
}

/// None for a standard stream.
fn node_of(guest: &Guest, descriptor: u32) -> std::result::Result<Option<Node>, Errno> {
    (descriptor >= FOLDER).then(|| files(guest).get(descriptor).map(|open| open.node)).transpose()
}

fn kind(node: Option<Node>) -> u64 {
    match node {
        None => 2,
        Some(Node::Folder) => 3,
        Some(Node::File(_)) => 4,
    }
}

fn describe(guest: &Guest, node: Option<Node>, out: u32) -> Done {
    let inode = if let Some(Node::File(file)) = node { file as u64 + 1 } else { 0 };
    let size = node.map_or(0, |node| files(guest).size(node));
    Ok(guest.write(out, [0, inode, kind(node), 1, size, 0, 0, 0])?)
}
