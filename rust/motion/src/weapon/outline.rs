//! Finds the muzzle and the handle in a gun's [`Profile`], and says how much like a gun that looks.
//!
//! A handle is a bar that hangs under the barrel. It leans back, which a magazine does not, and the
//! hole of a trigger guard lies just ahead of it. A gun with no such bar is held by the wrist of its
//! stock. Positions are columns and rows, and lengths are in cells.

use super::profile::{CellBox, Profile, Run};
use crate::base::math::ramp;
use glam::Vec2;

/// Fractions are of the gun's length, unless they say otherwise. Angles are in radians.
struct Tuning {
    /// The muzzle is looked for this far behind the very front.
    muzzle_inset: f32,
    /// The two ends are compared over this length.
    end_length: f32,
    /// They are compared again over this one, where a butt is tall and a barrel is not.
    tip_length: f32,
    /// The most cells that the back of a handle moves from one row to the next.
    max_edge_step: i32,
    /// The thinnest handle, from back to front. A thinner bar is a guard or a sling.
    min_depth: f32,
    max_depth: f32,
    /// A row belongs to a bar if it is at most this many times as deep as the bar usually is.
    max_bulge: f32,
    /// A bar that is less tall than this many of its depths is no handle.
    min_aspect: f32,
    /// One that is this tall counts in full.
    good_aspect: f32,
    /// A taller one than this looks more and more like a magazine.
    max_aspect: f32,
    /// The lean of a handle that counts in full.
    good_rake: f32,
    /// The most lean that a hand follows. The wrist of a stock has this much.
    max_rake: f32,
    /// A handle is not in this much of the front.
    min_barrel: f32,
    /// The middle of the hand is this many handle depths under the top of the handle.
    hand_drop: f32,
    /// The smallest hole for a trigger, in cells each way.
    min_hole: f32,
    /// The deepest handle between a thumbhole and a trigger.
    max_thumbhole_depth: f32,
    /// The depth of a stock's wrist.
    wrist_depth: f32,
    /// A wrist is looked for between this distance from the butt and twice that.
    wrist_start: f32,
    /// Its middle is this many of its depths behind the trigger guard.
    wrist_setback: f32,

    /// What each sign adds to the score. A well-shaped bar adds 1.
    rake_score: f32,
    trigger_score: f32,
    rear_score: f32,
    wrist_score: f32,
    thumbhole_score: f32,
    /// For being longer than tall, since a pistol on its nose is much like a pistol.
    length_score: f32,
    /// For all of the gun hanging under its muzzle.
    hanging_score: f32,
    /// For a front that is much thinner than the back.
    taper_score: f32,
    /// That counts in full for a gun that is this many times as long as it is tall.
    slender_aspect: f32,
    /// The heel of a pistol is a point too, so a thin back counts against it by at most this much.
    max_tip_doubt: f32,
}

const TUNING: Tuning = Tuning {
    muzzle_inset: 0.008,
    end_length: 0.15,
    tip_length: 0.025,
    max_edge_step: 3,
    min_depth: 0.03,
    max_depth: 0.45,
    max_bulge: 1.35,
    min_aspect: 0.5,
    good_aspect: 1.2,
    max_aspect: 3.2,
    good_rake: 0.27,
    max_rake: 0.7,
    min_barrel: 0.3,
    hand_drop: 0.45,
    min_hole: 2.0,
    max_thumbhole_depth: 0.16,
    wrist_depth: 0.045,
    wrist_start: 0.18,
    wrist_setback: 1.0,

    rake_score: 1.1,
    trigger_score: 1.2,
    rear_score: 0.5,
    wrist_score: 0.9,
    thumbhole_score: 2.6,
    length_score: 3.0,
    hanging_score: 2.0,
    taper_score: 1.5,
    slender_aspect: 3.0,
    max_tip_doubt: 0.5,
};

/// Where the firing hand goes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Handle {
    pub centre: Vec2,
    /// How far its top leans forward, in radians.
    pub rake: f32,
    /// From its back to its front, square to it.
    pub depth: f32,
    /// The row of its lower end. The wrist of a stock has none.
    pub bottom: Option<f32>,
    score: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Outline {
    pub muzzle: Vec2,
    pub handle: Handle,
    /// Highest when the profile faces forward and is the right way up.
    pub score: f32,
}

/// One row of a bar.
#[derive(Clone, Copy)]
struct Slice {
    row: i32,
    run: Run,
}

impl Outline {
    pub fn of(profile: &Profile) -> Self {
        let muzzle = muzzle_of(profile);
        let mut holes = profile.holes();
        holes.retain(|hole| {
            hole.size().min_element() >= TUNING.min_hole && hole.centre().y < muzzle.y
        });
        let edges = back_edges(profile, muzzle.y as i32);
        let bars = edges.iter().filter_map(|edge| bar_along(edge, &holes, &profile.bounds));
        let better = |best: Handle, next: Handle| if next.score > best.score { next } else { best };
        let handles = bars.chain(thumbhole(&holes, &profile.bounds));
        let handle = handles.fold(stock_wrist(profile, &holes), better);
        let size = profile.bounds.size();
        // The ends of a stubby gun say little, since its stock may be thinner than its barrel.
        let taper_score =
            TUNING.taper_score * ramp(1.0, TUNING.slender_aspect, size.x / size.y).powi(2);
        let score = handle.score
            + TUNING.length_score * (size.x / size.y).ln()
            + TUNING.hanging_score * hanging(profile, muzzle.y)
            + taper_score * taper(profile, TUNING.end_length)
            + taper_score * taper(profile, TUNING.tip_length).max(-TUNING.max_tip_doubt);
        Self { muzzle, handle, score }
    }
}

/// The middle of the thickest part that reaches the front.
fn muzzle_of(profile: &Profile) -> Vec2 {
    let CellBox { high, .. } = profile.bounds;
    let inset = (TUNING.muzzle_inset * profile.bounds.size().x).round() as i32;
    let runs = profile.column(high.x - inset);
    let thickest = runs.iter().max_by_key(|run| run.last - run.first);
    Vec2::new(high.x as f32, thickest.map_or(profile.bounds.centre().y, Run::middle))
}

/// From −1 if all of the gun is above this row, to 1 if all is below.
fn hanging(profile: &Profile, row: f32) -> f32 {
    let CellBox { low, high } = profile.bounds;
    (2.0 * row - (low.y + high.y) as f32) / profile.bounds.size().y
}

/// From −1 if the back is a point, to 1 if the front is.
fn taper(profile: &Profile, end_length: f32) -> f32 {
    let CellBox { low, high } = profile.bounds;
    let count = (end_length * profile.bounds.size().x) as i32;
    let height = |column: i32| {
        profile.column(column).iter().map(|run| run.last - run.first + 1).sum::<i32>()
    };
    let back: i32 = (0..=count).map(|step| height(low.x + step)).sum();
    let front: i32 = (0..=count).map(|step| height(high.x - step)).sum();
    (back - front) as f32 / (back + front).max(1) as f32
}

/// Each unbroken edge that faces backward, from the row `top` down.
fn back_edges(profile: &Profile, top: i32) -> Vec<Vec<Slice>> {
    let mut edges: Vec<Vec<Slice>> = Vec::new();
    for row in (profile.bounds.low.y..=top).rev() {
        for run in profile.row(row) {
            let leads_here = |edge: &&mut Vec<Slice>| {
                let above = edge[edge.len() - 1];
                above.row == row + 1 && (above.run.first - run.first).abs() <= TUNING.max_edge_step
            };
            match edges.iter_mut().find(leads_here) {
                Some(edge) => edge.push(Slice { row, run }),
                None => edges.push(vec![Slice { row, run }]),
            }
        }
    }
    edges
}

/// The bar whose back is `edge`, if it could be a handle.
fn bar_along(edge: &[Slice], holes: &[CellBox], bounds: &CellBox) -> Option<Handle> {
    let length = bounds.size().x;
    let mut depths: Vec<f32> = edge.iter().map(|slice| slice.run.length()).collect();
    depths.retain(|&depth| depth <= TUNING.max_depth * length);
    depths.sort_by(f32::total_cmp);
    let usual = *depths.get(depths.len() * 2 / 5)?;
    let is_usual = |slice: &Slice| {
        (usual / TUNING.max_bulge..=usual * TUNING.max_bulge).contains(&slice.run.length())
    };
    let slices: Vec<Slice> = edge.iter().copied().filter(is_usual).collect();
    let top = slices.first()?.row as f32;
    let bottom = edge[edge.len() - 1].row as f32;

    let (mean, slope) = centre_line(&slices);
    let rake = slope.atan();
    let depth = usual * rake.cos();
    let aspect = slices.len() as f32 / rake.cos() / depth;
    let from_front = (bounds.high.x as f32 - mean.x) / length;
    if depth < TUNING.min_depth * length
        || aspect < TUNING.min_aspect
        || from_front < TUNING.min_barrel
    {
        return None;
    }

    let column_at = |row: f32| mean.x + (row - mean.y) * slope;
    let is_trigger = |hole: &&CellBox| {
        let gap = hole.low.x as f32 - column_at(hole.centre().y);
        let is_level = hole.high.y as f32 > mean.y && (hole.low.y as f32) < top + depth;
        is_level && gap > 0.0 && gap < usual + depth
    };
    let trigger = holes.iter().filter(is_trigger).max_by_key(|hole| hole.high.y);
    // The first finger is level with the trigger, and the hand's middle is a finger and a half lower.
    let under_top = top - TUNING.hand_drop * depth * 2.0 * rake.cos();
    let row = trigger.map_or(under_top, |hole| hole.centre().y - TUNING.hand_drop * depth);
    let row = row.min(top - TUNING.hand_drop * depth).max(top.midpoint(bottom).min(mean.y));

    let shape = ramp(TUNING.min_aspect, TUNING.good_aspect, aspect)
        - ramp(TUNING.max_aspect, 2.0 * TUNING.max_aspect, aspect);
    let lean = (rake / TUNING.good_rake).clamp(-1.0, 1.0)
        - 2.0 * ramp(TUNING.max_rake, 2.0 * TUNING.max_rake, rake);
    let score = shape
        + TUNING.rake_score * lean * shape.max(0.0)
        + TUNING.rear_score * from_front
        + trigger.map_or(0.0, |_| TUNING.trigger_score);
    Some(Handle {
        centre: Vec2::new(column_at(row), row),
        rake: rake.clamp(0.0, TUNING.max_rake),
        depth,
        bottom: Some(bottom),
        score,
    })
}

/// The mean of the slices' middles, and the columns by which their line goes forward in each row up.
fn centre_line(slices: &[Slice]) -> (Vec2, f32) {
    let middles = || slices.iter().map(|slice| Vec2::new(slice.run.middle(), slice.row as f32));
    let mean = middles().sum::<Vec2>() / slices.len() as f32;
    let moments: Vec2 = middles().map(|middle| (middle - mean) * (middle.y - mean.y)).sum();
    (mean, moments.x / moments.y.max(1.0))
}

/// What lies between a hole for the thumb and a smaller one for the trigger.
fn thumbhole(holes: &[CellBox], bounds: &CellBox) -> Option<Handle> {
    let length = bounds.size().x;
    let mut pairs =
        holes.iter().flat_map(|thumb| holes.iter().map(move |trigger| (thumb, trigger)));
    pairs.find_map(|(thumb, trigger)| {
        let depth = (trigger.low.x - thumb.high.x) as f32;
        let is_handle = (TUNING.min_depth..TUNING.max_thumbhole_depth).contains(&(depth / length))
            && thumb.size().min_element() > TUNING.min_depth * length
            && thumb.size().y > trigger.size().y
            && (thumb.low.y..=thumb.high.y).contains(&(trigger.centre().y as i32));
        is_handle.then(|| Handle {
            centre: Vec2::new(thumb.high.x as f32 + depth / 2.0, thumb.centre().y),
            rake: TUNING.good_rake,
            depth,
            bottom: Some(thumb.low.y as f32),
            score: TUNING.thumbhole_score,
        })
    })
}

/// Just behind the trigger guard, or with none, where the stock is thinnest.
fn stock_wrist(profile: &Profile, holes: &[CellBox]) -> Handle {
    let length = profile.bounds.size().x;
    let depth = TUNING.wrist_depth * length;
    let start = profile.bounds.low.x + (TUNING.wrist_start * length) as i32;
    let end = start + (TUNING.wrist_start * length) as i32;
    let thickest =
        |column: i32| profile.column(column).into_iter().max_by_key(|it| it.last - it.first);
    let is_trigger = |hole: &&CellBox| {
        let is_lowest = profile
            .column(hole.centre().x as i32)
            .first()
            .is_some_and(|guard| guard.last < hole.high.y && guard.length() < hole.size().y);
        is_lowest && (start..end + depth as i32).contains(&hole.low.x)
    };
    let trigger = holes.iter().filter(is_trigger).min_by_key(|hole| hole.low.x);
    let thinnest =
        (start..end).min_by_key(|&it| thickest(it).map_or(i32::MAX, |run| run.last - run.first));
    let column = trigger.map_or(thinnest.unwrap_or(start), |hole| {
        hole.low.x - (TUNING.wrist_setback * depth) as i32
    });
    let row = thickest(column)
        .map_or(profile.bounds.centre().y, |run| run.middle().min(run.first as f32 + depth / 2.0));
    Handle {
        centre: Vec2::new(column as f32, row),
        rake: TUNING.max_rake,
        depth,
        bottom: None,
        score: TUNING.wrist_score + trigger.map_or(0.0, |_| TUNING.trigger_score),
    }
}
