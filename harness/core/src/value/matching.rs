//! Pairs the items of two collections that have no order, where nearly equal items may sort differently.

/// Whether the two lists can be paired one to one, so that the items of each pair `are_near`.
pub fn has_perfect_matching<T>(left: &[T], right: &[T], are_near: impl Fn(&T, &T) -> bool) -> bool {
    if left.len() != right.len() {
        return false;
    }
    let mut matching = BipartiteMatching {
        are_near: &|left_index, right_index| are_near(&left[left_index], &right[right_index]),
        partners: vec![None; right.len()],
        visited: vec![false; right.len()],
    };
    for left_index in 0..left.len() {
        matching.visited.fill(false);
        if !matching.augment(left_index) {
            return false;
        }
    }
    true
}

/// Pairs of near items from two lists, found by augmenting paths.
struct BipartiteMatching<'a> {
    /// It takes an index on the left, and one on the right.
    are_near: &'a dyn Fn(usize, usize) -> bool,
    /// For each item on the right, this holds the index of its partner on the left.
    partners: Vec<Option<usize>>,
    /// These items on the right are already on the current path.
    visited: Vec<bool>,
}

impl BipartiteMatching<'_> {
    /// Finds a partner for an item on the left, and moves earlier items to other partners if it must.
    fn augment(&mut self, left_index: usize) -> bool {
        for right_index in 0..self.partners.len() {
            if self.partners[right_index].is_none() && (self.are_near)(left_index, right_index) {
                self.partners[right_index] = Some(left_index);
                return true;
            }
        }
        for right_index in 0..self.partners.len() {
            if self.visited[right_index] || !(self.are_near)(left_index, right_index) {
                continue;
            }
            self.visited[right_index] = true;
            if let Some(displaced) = self.partners[right_index]
                && self.augment(displaced)
            {
                self.partners[right_index] = Some(left_index);
                return true;
            }
        }
        false
    }
}
