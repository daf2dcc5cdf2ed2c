//! A SYCL buffer and the host array that it borrowed: when the array is up to date, and where the write-back goes.

use crate::model::Place;
use crate::runtime::{Host, Memory, Result, Slice};

impl Host {
    /// Whether a buffer has anything to write back.
    pub fn is_modified(&self, buffer: &Memory) -> bool {
        !buffer.tracked().modified.is_empty()
    }

    /// Sends the write-back to `array`, which is as long as the buffer, or nowhere.
    pub fn direct_write_back(&self, buffer: &Memory, array: Option<&Slice>) -> Result<()> {
        array.map_or(Ok(()), |array| self.check_is_host_data(array))?;
        let mut tracked = buffer.tracked();
        tracked.final_data = array.filter(|array| !tracked.borrowed.as_ref().is_some_and(|it| it.is(array))).cloned();
        tracked.writes_back = array.is_some();
        Ok(())
    }

    /// With `use_host_ptr` the borrowed array stands for the host's copy, so what arrives there needs no further command.
    pub fn mirror_to_array(&self, buffer: &Memory) -> Result<()> {
        let (line, copy) = (self.line(), buffer.all().view_at(Place::Host));
        let writing = self.before_change();
        let mut tracked = buffer.tracked();
        let Some(array) = tracked.borrowed.clone().filter(|_| tracked.array_is_behind) else { return Ok(()) };
        tracked.array_is_behind = tracked.home != Some(Place::Host);
        array.view_at(Place::Host).copy_from(&copy, line, writing)
    }
}
