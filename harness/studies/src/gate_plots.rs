//! The plots of the gate's two studies.

pub use crate::gate_cost::plot::plot as cost;
pub use crate::gate_payoff::plot::plot as escapes;
