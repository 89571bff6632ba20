//! Chooses between fits that are nearly as good as each other, so that rounding does not decide.

/// The item with the least cost. `items` are in order of preference, each with its cost, and a later
/// one wins only if it is cheaper by more than the fraction `margin`.
pub(super) fn cheapest<T>(items: impl IntoIterator<Item = (T, f32)>, margin: f32) -> Option<T> {
    let mut items = items.into_iter();
    let (mut best, mut best_cost) = items.next()?;
    for (item, cost) in items {
        if cost < best_cost * (1.0 - margin) {
            best = item;
            best_cost = cost;
        }
    }
    Some(best)
}
