//! The continuous knapsack problem, whose optimum bounds that of choosing whole practices.

/// A practice that may still be chosen.
#[derive(Clone, Copy)]
pub struct KnapsackItem {
    pub practice: usize,
    /// Its `c_ai`, and its part of the setups that are not yet paid.
    pub cost: f64,
    /// What it takes of the budget.
    pub c_res: f64,
    /// What it adds to the net hours, at most.
    pub gain: f64,
    /// The fraction of it that the knapsack takes.
    pub taken: f64,
}

/// A bound on the gain within `budget`. It leaves the items in order of gain per hour, and sets how much of each is taken.
pub fn knapsack_bound(items: &mut [KnapsackItem], budget: f64) -> f64 {
    let merit = |item: &KnapsackItem| if item.gain > 0.0 { item.gain / item.c_res } else { item.gain };
    items.sort_unstable_by(|a, b| merit(b).total_cmp(&merit(a)).then(a.practice.cmp(&b.practice)));
    let mut budget_left = budget;
    let mut gain = 0.0_f64;
    let mut min_c_res = f64::INFINITY;
    for item in items.iter_mut() {
        item.taken = if item.gain <= 0.0 {
            0.0
        } else if item.c_res <= budget_left {
            1.0
        } else {
            budget_left / item.c_res
        };
        budget_left = (budget_left - item.taken * item.c_res).max(0.0);
        gain += item.taken * item.gain;
        min_c_res = min_c_res.min(item.c_res);
    }
    // Among practices that are much alike, only so many whole ones fit.
    let max_whole = (budget / min_c_res + 1e-9).floor();
    if max_whole < items.len() as f64 && max_whole * min_c_res < budget {
        return gain.min(sum_of_largest_gains(items, max_whole as usize));
    }
    gain
}

/// `count` must be less than the number of items.
fn sum_of_largest_gains(items: &[KnapsackItem], count: usize) -> f64 {
    let mut gains: Vec<f64> = items.iter().map(|item| item.gain.max(0.0)).collect();
    gains.select_nth_unstable_by(count, |a, b| b.total_cmp(a));
    gains[..count].iter().sum()
}
