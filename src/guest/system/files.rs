//! The program's own folder, in memory.

use super::wasi::errno::{self, Errno};
use crate::cpp::SourceFile;
use std::collections::BTreeMap;

/// Past these, the disk is full.
const MOST_BYTES: usize = 256 << 20;
const MOST_FILES: usize = 10_000;
const MOST_OPEN: usize = 1024;
/// After the three standard streams.
pub const FOLDER: u32 = 3;

type Result<T> = std::result::Result<T, Errno>;

#[derive(Clone, Copy, PartialEq)]
pub enum Node {
    Folder,
    /// A position in `contents`.
    File(usize),
}

pub struct Open {
    pub node: Node,
    path: String,
    pub position: u64,
    pub appends: bool,
}

#[derive(Clone, Copy)]
pub struct Opening {
    pub creates: bool,
    pub must_be_new: bool,
    pub truncates: bool,
    pub appends: bool,
}

pub struct Files {
    /// By path, without a slash at either end.
    nodes: BTreeMap<String, Node>,
    contents: Vec<Vec<u8>>,
    bytes: usize,
    open: BTreeMap<u32, Open>,
}

impl Files {
    pub fn new(given: &[SourceFile]) -> Files {
        let root = Open { node: Node::Folder, path: String::new(), position: 0, appends: false };
        let (mut nodes, open) = (BTreeMap::from([(String::new(), Node::Folder)]), BTreeMap::from([(FOLDER, root)]));
        for (position, SourceFile { name, .. }) in given.iter().enumerate() {
            nodes.extend(name.match_indices('/').map(|(end, _)| (name[..end].into(), Node::Folder)));
            nodes.insert(name.clone(), Node::File(position));
        }
        let contents: Vec<Vec<u8>> = given.iter().map(|file| file.text.clone().into()).collect();
        Files { nodes, bytes: contents.iter().map(Vec::len).sum(), contents, open }
    }

    /// The folder is the root, so `..` cannot leave it.
    pub fn resolve(&self, folder: u32, path: &str) -> Result<String> {
        let mut parts = Vec::new();
        for part in self.open.get(&folder).ok_or(errno::BAD_DESCRIPTOR)?.path.split('/').chain(path.split('/')) {
            match part {
                "" | "." => {}
                ".." => _ = parts.pop(),
                _ => parts.push(part),
            }
        }
        Ok(parts.join("/"))
    }

    pub fn find(&self, path: &str) -> Result<Node> {
        self.nodes.get(path).copied().ok_or(errno::NO_SUCH_FILE)
    }

    pub fn add(&mut self, path: String, node: Node) -> Result<()> {
        match self.find(path.rsplit_once('/').map_or("", |(folder, _)| folder))? {
            Node::File(_) => Err(errno::NO_SUCH_FILE),
            _ if self.nodes.contains_key(&path) => Err(errno::EXISTS),
            _ if self.nodes.len().max(self.contents.len()) >= MOST_FILES => Err(errno::NO_SPACE),
            Node::Folder => Ok(_ = self.nodes.insert(path, node)),
        }
    }

    /// Whoever has the file open keeps it.
    pub fn remove(&mut self, path: &str) -> Result<Node> {
        match self.find(path)? {
            Node::Folder => Err(errno::IS_FOLDER),
            file => Ok(self.nodes.remove(path).unwrap_or(file)),
        }
    }

    pub fn open(&mut self, path: String, how: Opening) -> Result<u32> {
        let node = match self.find(&path) {
            _ if self.open.len() >= MOST_OPEN => return Err(errno::TOO_MANY_OPEN),
            Ok(_) if how.must_be_new => return Err(errno::EXISTS),
            Err(_) if how.creates => {
                self.add(path.clone(), Node::File(self.contents.len()))?;
                self.contents.push(Vec::new());
                Node::File(self.contents.len() - 1)
            }
            found => found?,
        };
        if how.truncates {
            self.resize(node, 0)?;
        }
        let descriptor = (FOLDER + 1..).find(|descriptor| !self.open.contains_key(descriptor)).unwrap_or_default();
        self.open.insert(descriptor, Open { node, path, position: 0, appends: how.appends });
        Ok(descriptor)
    }

    pub fn close(&mut self, descriptor: u32) -> Result<()> {
        self.open.remove(&descriptor).map(drop).ok_or(errno::BAD_DESCRIPTOR)
    }

    pub fn get(&mut self, descriptor: u32) -> Result<&mut Open> {
        self.open.get_mut(&descriptor).ok_or(errno::BAD_DESCRIPTOR)
    }

    pub fn size(&self, node: Node) -> u64 {
        if let Node::File(file) = node { self.contents[file].len() as u64 } else { 0 }
    }

    pub fn resize(&mut self, node: Node, size: u64) -> Result<&mut Vec<u8>> {
        let Node::File(file) = node else { return Err(errno::IS_FOLDER) };
        let others = self.bytes - self.contents[file].len();
        let size = usize::try_from(size).ok().filter(|&size| size <= MOST_BYTES.saturating_sub(others));
        self.contents[file].resize(size.ok_or(errno::NO_SPACE)?, 0);
        self.bytes = others + self.contents[file].len();
        Ok(&mut self.contents[file])
    }

    pub fn read(&mut self, descriptor: u32, most: u32) -> Result<&[u8]> {
        let open = self.open.get_mut(&descriptor).ok_or(errno::BAD_DESCRIPTOR)?;
        let Node::File(file) = open.node else { return Err(errno::IS_FOLDER) };
        let rest = self.contents[file].get(open.position.try_into().unwrap_or(usize::MAX)..).unwrap_or_default();
        let read = &rest[..rest.len().min(most as usize)];
        open.position += read.len() as u64;
        Ok(read)
    }

    pub fn write(&mut self, descriptor: u32, bytes: &[u8]) -> Result<()> {
        let &mut Open { node, position, appends, .. } = self.get(descriptor)?;
        let start = if appends { self.size(node) } else { position };
        let end = start.saturating_add(bytes.len() as u64);
        self.resize(node, end.max(self.size(node)))?[start as usize..end as usize].copy_from_slice(bytes);
        self.get(descriptor).map(|open| open.position = end)
    }
}
