//! Sets of practices or of setups, each of which is named by its position in a list.

/// A set has one bit for each position.
pub type Set = u64;

/// The set that holds only this position.
pub fn only(position: usize) -> Set {
    1 << position
}

pub fn set_of(positions: impl IntoIterator<Item = usize>) -> Set {
    positions.into_iter().fold(0, |set, position| set | only(position))
}

pub fn contains(set: Set, position: usize) -> bool {
    set & only(position) != 0
}

/// The positions in the set, the lowest first.
pub fn members(mut set: Set) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        if set == 0 {
            return None;
        }
        let lowest = set.trailing_zeros() as usize;
        set &= set - 1;
        Some(lowest)
    })
}
