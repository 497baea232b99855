//! All that core does, on unknown arguments. It links only if none of that can panic.

#![no_std]
#![no_main]

use cortex_m as _;
use tinycast_core::link::{self, Decoder, Entry, Frame, Message, Request, Settings};
use tinycast_core::resample::Resampler;
use tinycast_core::{
    Ar, ArI16, Forecast, Forecaster, Metrics, Model, Sample, Spread, Window, baseline,
};

/// Takes the address of each function, so that all of it is linked.
macro_rules! keep {
    ($($function:expr),* $(,)?) => {
        $(core::hint::black_box($function as *const ());)*
    };
}

fn observe(forecaster: &mut Forecaster, sample: Sample) -> tinycast_core::Outcome {
    forecaster.recall(sample);
    forecaster.observe(sample)
}

fn encode<'a>(message: &Message, buffer: &'a mut [u8; link::MAX_FRAME]) -> Option<&'a [u8]> {
    link::encode(0, message, buffer)
}

fn score(metrics: &mut Metrics, actual: f32, forecast: f32) {
    metrics.push(actual, forecast);
}

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        keep![Window::<7>::push, <Window<7> as core::ops::Deref>::deref, Window::<7, i16>::push];
        keep![baseline::persistence, baseline::seasonal, baseline::mean];
        keep![Ar::predict, Ar::forecast, ArI16::<7>::new, ArI16::<7>::predict];
        keep![score, Metrics::mae, Metrics::rmse, Metrics::mape, Metrics::smape, Metrics::mase];
        keep![Resampler::<f32>::new, Resampler::<f32>::push, Resampler::<f32>::advance];
        keep![Model::parse, Model::with_horizon, Model::predict, Model::ram_bytes];
        keep![Model::column, Model::spec, Model::validation, Model::bytes, Model::checksum];
        keep![Model::aggregate, Model::bounds, Model::get_history_steps];
        keep![Forecaster::new, observe, Forecaster::forecast, Forecast::get];
        keep![Forecaster::set_level, Forecaster::set_limits, Forecaster::limit_alarm];
        keep![Forecaster::interrupt, Forecaster::reset, Forecaster::save, Forecaster::restore];
        keep![Forecaster::spread, Spread::get];
        keep![encode, Decoder::push, Frame::message::<Request>, Entry::pack, Entry::unpack];
        keep![Settings::check, Settings::pace, Settings::limits];
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        /// Nothing defines this.
        safe fn tinycast_core_has_a_path_to_a_panic() -> !;
    }
    tinycast_core_has_a_path_to_a_panic()
}
