//! What a step of a model costs on a chip, estimated from its file.

use tinycast_core::Model;
use tinycast_core::digest::{self, Summary};
use tinycast_core::features::Basis;
use tinycast_core::format::{Section, Tag};
use tinycast_core::ridge::Ridge;

/// Cycles for one `observe` and a reading of the whole forecast, at zero wait states.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cycles {
    /// On a Cortex-M0.
    pub m0: f64,
    /// On a Cortex-M4F.
    pub m4: f64,
}

/// What each unit of work costs on M0 and on M4F, fitted to `cargo bench --bench cycles`.
type Price = [f64; 2];
const FORECASTER: Price = [10_000.0, 1100.0];
const INTERVAL: Price = [1800.0, 220.0];
const FLOAT_PRODUCT: Price = [115.0, 6.0];
const INT8_PRODUCT: Price = [5.8, 1.8];
const AR_STEP: Price = [0.0, 55.0];
const ONLINE: Price = [85_000.0, 6500.0];
const ONLINE_STEP: Price = [2050.0, 125.0];
const DIGEST_INPUT: Price = [980.0, 130.0];
const DIGEST_STEP: Price = [2700.0, 620.0];
const DATE: Price = [4000.0, 800.0];
const TERM: Price = [900.0, 45.0];
/// One sine or cosine.
const WAVE: Price = [3150.0, 95.0];
const SPLINES: Price = [4000.0, 100.0];

impl Cycles {
    /// For the members that `auto` chooses from. `None` if the model has another kind.
    pub fn of(model: &Model) -> Option<Self> {
        let horizon = model.horizon() as f64;
        let mut work = vec![(1.0, FORECASTER), (horizon, INTERVAL)];
        for Section { tag, body } in model.sections() {
            let words = body.len() as f64;
            match tag {
                Tag::SERIES | Tag::SEASONAL | Tag::AGGREGATE | Tag::ANGLE => {}
                Tag::MEAN => work.push((f64::from(*body.first()?), FLOAT_PRODUCT)),
                Tag::JOIN => work.push((words * horizon, FLOAT_PRODUCT)),
                Tag::AR | Tag::ARIMA => {
                    work.extend([(horizon, AR_STEP), (words * horizon, FLOAT_PRODUCT)]);
                }
                Tag::ONLINE => work.extend([(1.0, ONLINE), (horizon, ONLINE_STEP)]),
                Tag::DIGEST => work.extend([
                    (Summary::new(body)?.width() as f64, DIGEST_INPUT),
                    (horizon, DIGEST_STEP),
                    (horizon * digest::products(body)? as f64, INT8_PRODUCT),
                ]),
                // It regresses the latest step too.
                Tag::RIDGE => work.extend(
                    regression(body)?.into_iter().map(|(count, it)| (count * (horizon + 1.0), it)),
                ),
                _ if tag.is_required() && tag != Tag::FEATURES => return None,
                _ => {}
            }
        }
        let total = |cpu: usize| work.iter().map(|(count, price)| count * price[cpu]).sum();
        Some(Self { m0: total(0), m4: total(1) })
    }
}

/// The work of a ridge's regression of one step.
fn regression(body: &[u32]) -> Option<Vec<(f64, Price)>> {
    let terms = Ridge::terms(body)?;
    // Only a network has many words besides the terms and a weight for each feature.
    let network = body.len().saturating_sub(size_of_val(terms.0) / 4 + terms.width());
    let mut work = vec![(1.0, DATE), (terms.0.len() as f64, TERM)];
    work.push((4.0 * network as f64, INT8_PRODUCT));
    work.extend(terms.0.iter().filter_map(|term| match term.basis {
        Basis::WAVES => Some((term.size.into(), WAVE)),
        Basis::SPLINES | Basis::PERIODIC => Some((1.0, SPLINES)),
        _ => None,
    }));
    Some(work)
}
