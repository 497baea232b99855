//! A forecaster's state as bytes. It starts with room for a header, so saving copies nothing.

use super::{Forecaster, Head};
use crate::format::{Header, checksum};
use crate::layout::{Arena, copy, words};
use crate::outlier::OutlierFilter;
use bytemuck::{Pod, Zeroable};

const MAGIC: [u8; 4] = *b"TCS\n";
const VERSION: u32 = 2;

/// Why saved state was not restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum RestoreError {
    /// The bytes do not start like saved state.
    #[error("not saved tinycast state")]
    NotState,
    /// The state has a version that this build does not know.
    #[error("the state has version {0}, and this tinycast reads versions 1 to {VERSION}")]
    Version(u32),
    /// Another model saved it, or this one at another horizon.
    #[error("the state belongs to another model or horizon")]
    OtherModel,
    /// It is cut short, or its checksum does not match.
    #[error("the state is corrupted or cut short")]
    Corrupted,
}

/// What saved state starts with.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Label {
    header: Header,
    /// The checksum of the model's file.
    model: u32,
}

impl Forecaster<'_> {
    /// The length of what [`save`](Self::save) gives: a multiple of four, and at most
    /// [`ram_bytes`](crate::Model::ram_bytes).
    pub fn saved_bytes(&self) -> usize {
        size_of_val(self.state)
    }

    /// All that it has seen and learned, in place. Its level and limits are not part of that.
    pub fn save(&mut self) -> &[u8] {
        let (length, model) = (self.saved_bytes() as u32, self.model.checksum());
        if let Some(Head { label, .. }) = Arena(self.state).item() {
            label.model = model;
        }
        let checksum = checksum(self.bytes().get(size_of::<Header>()..).unwrap_or_default());
        if let Some(Head { label, .. }) = Arena(self.state).item() {
            label.header = Header { magic: MAGIC, version: VERSION, length, checksum };
        }
        self.bytes()
    }

    /// Goes on from saved state, at the very next step: see [`interrupt`](Self::interrupt) if time
    /// has passed. The bytes need no alignment, and others may follow. An error changes nothing.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), RestoreError> {
        self.check(saved)?;
        copy(self.bytes_mut(), saved);
        self.migrate_state();
        Ok(())
    }

    /// As [`restore`](Self::restore), with no second buffer: `read` fills the
    /// [`saved_bytes`](Self::saved_bytes) that it is given. An error leaves it [`reset`](Self::reset).
    pub fn restore_with(&mut self, read: impl FnOnce(&mut [u8])) -> Result<(), RestoreError> {
        self.reset();
        read(self.bytes_mut());
        self.check(self.bytes()).inspect_err(|_| self.reset())?;
        self.migrate_state();
        Ok(())
    }

    /// Converts version 1, which has the same length. Its three words after the label were the
    /// forecast's length, the gap count and the lowest reading, and it had no outlier filter.
    fn migrate_state(&mut self) -> Option<()> {
        let &[forecast_length, gap_count, lowest] =
            self.state.get(words::<Label>(1)..)?.first_chunk()?;
        let head: &mut Head = Arena(self.state).item()?;
        if head.label.header.version == 1 {
            head.outliers = OutlierFilter::default();
            head.has_forecast = (forecast_length > 0).into();
            head.bound_state = self.bounds.migrate_state(f32::from_bits(lowest));
            head.anomalies.migrate_state(core::mem::replace(&mut head.gap_count, gap_count));
        }
        Some(())
    }

    fn check(&self, saved: &[u8]) -> Result<(), RestoreError> {
        let Label { header, model } = saved
            .get(..size_of::<Label>())
            .and_then(|label| bytemuck::try_pod_read_unaligned::<Label>(label).ok())
            .filter(|label| label.header.magic == MAGIC)
            .ok_or(RestoreError::NotState)?;
        if !(1..=VERSION).contains(&header.version) {
            return Err(RestoreError::Version(header.version));
        }
        if model != self.model.checksum() || header.length as usize != self.saved_bytes() {
            return Err(RestoreError::OtherModel);
        }
        match saved.get(size_of::<Header>()..self.saved_bytes()) {
            Some(body) if checksum(body) == header.checksum => Ok(()),
            _ => Err(RestoreError::Corrupted),
        }
    }

    fn bytes(&self) -> &[u8] {
        bytemuck::try_cast_slice(self.state).unwrap_or_default()
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        self.has_scratch = false;
        bytemuck::try_cast_slice_mut(self.state).unwrap_or_default()
    }
}
