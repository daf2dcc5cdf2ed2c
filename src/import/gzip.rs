//! Unpacks a gzipped file, unless it would be too large.

use super::{MAX_RECORDING_BYTES, Problem};
use flate2::bufread::MultiGzDecoder;
use std::io::{self, Read};

pub const SIGNATURE: &[u8] = b"\x1F\x8B";

/// Enough to tell what kind of file it is.
pub fn head(packed: &[u8], bytes: usize) -> Result<Vec<u8>, Problem> {
    let mut head = Vec::new();
    MultiGzDecoder::new(packed).take(bytes as u64).read_to_end(&mut head).map_err(problem)?;
    Ok(head)
}

/// It is measured first, so that a small file that inflates without end takes no memory.
pub fn unpack(packed: &[u8]) -> Result<Vec<u8>, Problem> {
    let size =
        io::copy(&mut MultiGzDecoder::new(packed).take(MAX_RECORDING_BYTES + 1), &mut io::sink()).map_err(problem)?;
    if size > MAX_RECORDING_BYTES {
        return Err(Problem::RecordingTooLarge);
    }
    let mut bytes = vec![0; size as usize];
    MultiGzDecoder::new(packed).read_exact(&mut bytes).map_err(problem)?;
    Ok(bytes)
}

fn problem(error: io::Error) -> Problem {
    if error.kind() == io::ErrorKind::UnexpectedEof {
        Problem::EndsEarly
    } else {
        Problem::DamagedGzip(error.to_string())
    }
}
