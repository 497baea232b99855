//! Which cargo features are on, so that an exported model can refuse to build without its own.

macro_rules! features {
    ($($constant:ident = $name:literal,)*) => {$(
        #[doc = concat!("Whether the feature `", $name, "` is on.")]
        pub const $constant: bool = cfg!(feature = $name);
    )*};
}

features! {
    ANGLE = "angle",
    AR = "ar",
    ARIMA = "arima",
    CONV = "conv",
    DENSE = "dense",
    DIGEST = "digest",
    DRIVERS = "drivers",
    ENSEMBLE = "ensemble",
    LSTM = "lstm",
    NBEATS = "nbeats",
    ONLINE = "online",
    RECURSIVE = "recursive",
    RIDGE = "ridge",
}
