//! Directions in degrees.

use tinycast_lab::read::{Aggregate, Drivers};
use tinycast_lab::series::is_angle;

use super::streams::{ticks, values};
use super::*;

#[test]
fn name_and_unit_identify_a_direction() {
    let is_direction = |name| is_angle(name, None, Aggregate::Mean, &[10.0, 350.0]);
    let directions = "wind direction (°)|wind_dir|WD|windDir|wind_deg|Bearing|heading@boat|\
        solar azimuth|Windrichtung|Dirección del viento|direction du vent|风向|wd (deg)";
    for name in directions.split('|') {
        assert!(is_direction(name), "{name}");
    }
    let others = "temperature (°)|degrees|wind speed|wind|bearing temp|Bearing (°C)|bearing 2|\
        cars direction north|wind_dir_std|yaw rate|heading (rad)|wind chill (deg)";
    for name in others.split('|') {
        assert!(!is_direction(name), "{name}");
    }
    assert!(!is_angle("bearing", Some("°F"), Aggregate::Mean, &[]));
}

#[test]
fn other_scales_and_totals_are_not_directions() {
    assert!(!is_angle("wind_dir", None, Aggregate::Mean, &[100.0, 1023.0]));
    assert!(!is_angle("wind_dir", None, Aggregate::Mean, &[6.2; 50]));
    assert!(!is_angle("wind_dir", None, Aggregate::Sum, &[100.0]));
}

#[test]
fn files_streams_and_drivers_average_directions_in_their_own_convention() {
    for (readings, expected) in [([350, 10, 340, 350], "0 345"), ([170, -150, -20, 10], "-170 -5")]
    {
        let text = table("time,wind_dir,heading", 4, |row| {
            format!("{},{1},{1}", at(row * 60), readings[row as usize])
        });
        let options = Options { drivers: Drivers::All, ..every("2m") };
        let (series, _) = read_with(&text, &options);
        assert!(series.is_angle);
        assert_eq!(shown(&series.values), expected);
        assert_eq!(shown(&series.drivers[0].values), expected);
        assert_eq!(values(&ticks(&text, &options)), expected);
    }
}
