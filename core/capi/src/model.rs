//! Models before they run: their needs, the one that has no file, and their self-tests.

use crate::pointer::{any_items, item, items, put, status, words};
use crate::tinycast_status::{self, *};
use core::ffi::c_void;
use tinycast_core::self_test::{Failure, Pair, SelfTest};
use tinycast_core::{Model, Step};

/// What a model is and needs.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct tinycast_info {
    /// The time from one sample to the next, or 0 if that is no fixed time.
    pub step_micros: u64,
    /// The exact memory that it runs in.
    pub ram_bytes: usize,
    /// The steps that it forecasts.
    pub horizon: usize,
    /// The past readings that it looks at. Until it has that many, it forecasts the latest.
    pub window: usize,
    /// What it subtracts from each reading. It is 0 unless a float would lose digits.
    pub origin: f32,
    /// It identifies the model.
    pub checksum: u32,
}

/// Checks the bytes of a `.tcm` file, and describes the model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tinycast_inspect(
    model: *const c_void,
    model_bytes: usize,
    info: *mut tinycast_info,
) -> tinycast_status {
    status(|| {
        let model = Model::parse(unsafe { items(model.cast(), model_bytes) }?)?;
        let found = tinycast_info {
            step_micros: if let Step::Duration { micros } = model.step() { micros } else { 0 },
            ram_bytes: model.ram_bytes(),
            horizon: model.horizon(),
            window: model.window(),
            origin: model.origin(),
            checksum: model.checksum(),
        };
        unsafe { put(info, found) }
    })
}

/// Memory that is enough for any `online` model up to a horizon of 24, as a count of uint32_t.
pub const TINYCAST_ONLINE_WORDS: usize = 1024;

/// The bytes of an `online` model.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct tinycast_online_model {
    opaque: [u32; 32],
}

/// Makes a model that needs no training and learns as it runs. `step_micros` is 0 for steps with no
/// time. `period` is the steps in a season, or 0 for the step's own: a day and a week, for hours.
/// It needs the feature `online`.
#[cfg(feature = "online")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tinycast_online(
    model: *mut tinycast_online_model,
    step_micros: u64,
    period: u32,
    horizon: u32,
) -> tinycast_status {
    use tinycast_core::online::File;
    const { assert!(size_of::<File>() <= size_of::<tinycast_online_model>()) };
    const { assert!(File::WORDS_AT_24 == TINYCAST_ONLINE_WORDS) };
    status(|| {
        let step =
            if step_micros == 0 { Step::Row } else { Step::Duration { micros: step_micros } };
        let file = File::new(step, Some(period).filter(|&period| period > 0), horizon, 0.0);
        Model::parse(file.bytes()).map_err(|_| TINYCAST_INVALID)?;
        unsafe { put(model, Default::default()).and_then(|()| put(model.cast(), file)) }
    })
}

/// A reading of a self-test, and what must be forecast after it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct tinycast_pair {
    input: f32,
    output: f32,
    checksum: u32,
}

/// A self-test, as `tinycast export` writes it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct tinycast_test {
    step_micros: i64,
    rounds: u32,
    driver_count: usize,
    drivers: *const f32,
    driver_values: usize,
    pairs: *const tinycast_pair,
    pair_count: usize,
}

/// Checks that this CPU gives the desktop's forecasts, bit for bit. It overwrites the memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tinycast_self_test(
    test: *const tinycast_test,
    model: *const c_void,
    model_bytes: usize,
    memory: *mut c_void,
    memory_bytes: usize,
) -> tinycast_status {
    const { assert!(size_of::<Pair>() == size_of::<tinycast_pair>()) };
    status(|| unsafe {
        let test = item(test)?;
        let test = SelfTest {
            rounds: test.rounds,
            step_micros: test.step_micros,
            driver_count: test.driver_count,
            drivers: any_items(test.drivers, test.driver_values)?,
            pairs: items(test.pairs.cast(), test.pair_count)?,
        };
        let result = test.run(items(model.cast(), model_bytes)?, words(memory, memory_bytes)?);
        result.map_err(|failure| match failure {
            Failure::Start(error) => error.into(),
            Failure::Differs => TINYCAST_DIFFERS,
        })
    })
}

/// Links only if the library was built with the feature `angle`.
#[cfg(feature = "angle")]
#[unsafe(no_mangle)]
pub extern "C" fn tinycast_feature_angle() {}

/// Links only if the library was built with the feature `arima`.
#[cfg(feature = "arima")]
#[unsafe(no_mangle)]
pub extern "C" fn tinycast_feature_arima() {}

/// Links only if the library was built with the feature `ar`.
#[cfg(feature = "ar")]
#[unsafe(no_mangle)]
pub extern "C" fn tinycast_feature_ar() {}

/// Links only if the library was built with the feature `conv`.
#[cfg(feature = "conv")]
#[unsafe(no_mangle)]
pub extern "C" fn tinycast_feature_conv() {}

/// Links only if the library was built with the feature `dense`.
#[cfg(feature = "dense")]
#[unsafe(no_mangle)]
pub extern "C" fn tinycast_feature_dense() {}

/// Links only if the library was built with the feature `digest`.
#[cfg(feature = "digest")]
#[unsafe(no_mangle)]
pub extern "C" fn tinycast_feature_digest() {}

/// Links only if the library was built with the feature `drivers`.
#[cfg(feature = "drivers")]
#[unsafe(no_mangle)]
pub extern "C" fn tinycast_feature_drivers() {}

/// Links only if the library was built with the feature `ensemble`.
#[cfg(feature = "ensemble")]
#[unsafe(no_mangle)]
pub extern "C" fn tinycast_feature_ensemble() {}

/// Links only if the library was built with the feature `lstm`.
#[cfg(feature = "lstm")]
#[unsafe(no_mangle)]
pub extern "C" fn tinycast_feature_lstm() {}

/// Links only if the library was built with the feature `nbeats`.
#[cfg(feature = "nbeats")]
#[unsafe(no_mangle)]
pub extern "C" fn tinycast_feature_nbeats() {}

/// Links only if the library was built with the feature `online`.
#[cfg(feature = "online")]
#[unsafe(no_mangle)]
pub extern "C" fn tinycast_feature_online() {}

/// Links only if the library was built with the feature `ridge`.
#[cfg(feature = "ridge")]
#[unsafe(no_mangle)]
pub extern "C" fn tinycast_feature_ridge() {}

/// Links only if the library was built with the feature `recursive`.
#[cfg(feature = "recursive")]
#[unsafe(no_mangle)]
pub extern "C" fn tinycast_feature_recursive() {}
