//! Finds the turret, the gun and the muzzle.

use super::stance::Footprint;
use super::{Model, bounds_of};
use glam::{Vec3, Vec3Swizzles};

const TURRET_NAMES: [&str; 3] = ["turret", "tower", "turm"];
const GUN_NAMES: [&str; 4] = ["gun", "barrel", "cannon", "canon"];
/// What such a name multiplies a part's size by.
const NAMED: f32 = 3.0;
/// A turret is at least this wide, in gauges, and its ring is this lowest share of its height.
const TURRET: (f32, f32) = (0.2, 0.15);
/// A barrel's end is beyond this share of its reach, and thinner than this share.
const BARREL: (f32, f32) = (0.8, 0.2);
/// An origin within this many of the turret's widths of where an axis seems to be is that axis.
const TRUSTED: f32 = 0.2;
/// The heights above which a merged model is searched for a barrel, as shares of its own.
const LEVELS: [f32; 5] = [0.3, 0.4, 0.5, 0.6, 0.7];

#[derive(Clone, Debug, Default)]
pub struct Armament {
    /// Each one's part, and a point on its axis.
    pub turret: Option<(usize, Vec3)>,
    pub gun: Option<(usize, Vec3)>,
    /// Its place and the line of fire.
    pub muzzle: Option<(Vec3, Vec3)>,
    /// Other parts that sit on one of those, each with that.
    pub fittings: Vec<(usize, usize)>,
    /// The box round the turret, without a barrel.
    pub bounds: [Vec3; 2],
}

impl Armament {
    pub(super) fn moves(&self, part: usize) -> bool {
        self.turret
            .iter()
            .chain(&self.gun)
            .map(|it| it.0)
            .chain(self.fittings.iter().map(|it| it.0))
            .any(|it| it == part)
    }

    pub(super) fn doubt(&self) -> Option<&'static str> {
        match (self.turret, self.gun) {
            (None, _) => Some("no turret is a node or a bone of its own, so nothing aims"),
            (_, None) => Some("no gun is a node or a bone of its own, so it does not elevate"),
            _ => None,
        }
    }
}

pub(super) fn find(model: &Model, print: &Footprint) -> Armament {
    let solid = (0..model.parts.len()).filter(|&part| model.area(&model.owned[part]) > 0.0);
    let boxes: Vec<(usize, [Vec3; 2])> =
        solid.map(|part| (part, model.bounds(&model.owned[part]))).collect();
    let hint = |part: usize, names: &[&str]| {
        if names.iter().any(|it| model.parts[part].name.contains(it)) { NAMED } else { 1.0 }
    };
    let is_central =
        |[low, high]: [Vec3; 2]| low.x < 0.25 * print.gauge && high.x > -0.25 * print.gauge;
    let wide = boxes.iter().filter(|it| {
        is_central(it.1) && (it.1[1] - it.1[0]).xz().min_element() > TURRET.0 * print.gauge
    });
    let hull = wide.clone().max_by(|a, b| (a.1[1].x - a.1[0].x).total_cmp(&(b.1[1].x - b.1[0].x)));
    let deck = hull.map_or(0.0, |hull| model.centroid(&model.owned[hull.0]).y);
    let turrets = wide.filter(|it| {
        it.1[0].y > 0.7 * deck
            && it.1[0].y.midpoint(it.1[1].y) > 1.2 * deck
            && Some(it.0) != hull.map(|it| it.0)
    });
    let bulk = |part: usize| model.area(&model.owned[part]) * hint(part, &TURRET_NAMES);
    let Some(&(turret, [low, high])) = turrets.max_by(|a, b| bulk(a.0).total_cmp(&bulk(b.0)))
    else {
        return Armament { muzzle: any_barrel(model), ..Armament::default() };
    };
    let base = bounds_of(
        model
            .corners(&model.owned[turret])
            .filter(|it| it.y <= low.y + TURRET.1 * (high.y - low.y)),
    );
    let (middle, width) = (base[0].midpoint(base[1]), (high - low).xz().min_element());
    let origin = |part: usize| Vec3::from(model.parts[part].rest.translation);
    let ring = if origin(turret).xz().distance(middle.xz()) < TRUSTED * width {
        origin(turret)
    } else {
        middle
    };

    let touches = |[from, to]: [Vec3; 2], [low, high]: [Vec3; 2]| {
        (from - high).max(low - to).max_element() < 0.05 * width
    };
    let above = boxes.iter().filter(|it| {
        it.0 != turret
            && it.1[0].y > low.y - 0.05 * width
            && it.1[0].y.midpoint(it.1[1].y) > low.y + 0.1 * width
    });
    let guns = above.clone().filter(|it| touches(it.1, [low - 0.2 * width, high + 0.2 * width]));
    let guns = guns.filter_map(|it| {
        Some((
            it,
            barrel(model, &model.owned[it.0], ring)
                .filter(|_| (it.1[1] - it.1[0]).xz().length() > 0.4 * width)?,
        ))
    });
    let reach = |part: usize, tip: Vec3| tip.xz().distance(ring.xz()) * hint(part, &GUN_NAMES);
    let own = barrel(model, &model.owned[turret], ring)
        .filter(|it| it.0.xz().distance(ring.xz()) > 0.8 * width);
    let gun = guns.max_by(|a, b| reach(a.0.0, a.1.0).total_cmp(&reach(b.0.0, b.1.0)));
    let gun = gun.filter(|gun| own.is_none_or(|own| gun.1.0.distance(ring) > own.0.distance(ring)));
    let trunnion = gun.map(|(&(part, _), (tip, bore))| {
        let length =
            model.corners(&model.owned[part]).map(|it| (tip - it).dot(bore)).fold(0.0, f32::max);
        let breech = tip - bore * (0.92 * length);
        (
            part,
            if origin(part).distance(breech) < 1.5 * TRUSTED * width {
                origin(part)
            } else {
                breech
            },
        )
    });
    let body = [
        ring.with_y(low.y) - Vec3::new(0.5, 0.0, 0.5) * width,
        ring.with_y(high.y.min(low.y + 0.6 * width)) + Vec3::new(0.5, 0.0, 0.5) * width,
    ];
    let carrier = |&(part, bounds): &(usize, [Vec3; 2])| {
        let on_gun = gun
            .filter(|gun| touches(bounds, gun.0.1) && !touches(bounds, [low, high]))
            .map(|gun| gun.0.0);
        let on_turret = touches(bounds, [low, high]).then_some(turret);
        Some((part, on_gun.or(on_turret).filter(|_| gun.is_none_or(|gun| gun.0.0 != part))?))
    };
    Armament {
        turret: Some((turret, ring)),
        gun: trunnion,
        muzzle: gun.map(|it| it.1).or(own),
        fittings: above.filter_map(carrier).collect(),
        bounds: body,
    }
}

/// The tip and the direction of whatever sticks out farthest from `from`, if that is thin.
fn barrel(model: &Model, facets: &[usize], from: Vec3) -> Option<(Vec3, Vec3)> {
    let level = model.corners(facets).map(|it| (it - from).with_y(0.0));
    let (way, reach) = level
        .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?
        .normalize_and_length();
    let is_out = |point: Vec3| (point - from).dot(way) > BARREL.0 * reach;
    let across =
        model.corners(facets).filter(|&it| is_out(it)).map(|it| it.reject_from_normalized(way));
    let [low, high] = bounds_of(across);
    ((high - low).xz().length() < BARREL.1 * reach).then_some(())?;
    let edges = facets.iter().flat_map(|&it| {
        [0, 1, 2].map(|at| [at, (at + 1) % 3].map(|end| model.facets[it].corners[end]))
    });
    let edges = edges.filter(|ends| ends.iter().any(|&it| is_out(it))).map(|[a, b]| b - a);
    let bore = edges
        .filter(|it| it.dot(way).abs() > 0.7 * it.length())
        .map(|it| it * it.dot(way))
        .sum::<Vec3>()
        .try_normalize()?;
    let end = model.corners(facets).map(|it| it.dot(bore)).fold(f32::MIN, f32::max);
    let [low, high] =
        bounds_of(model.corners(facets).filter(|it| it.dot(bore) > end - 0.002 * reach));
    Some((low.midpoint(high), bore))
}

/// The barrel of a model whose turret is merged into its hull.
fn any_barrel(model: &Model) -> Option<(Vec3, Vec3)> {
    let top = model.facets.iter().map(|facet| facet.centre().y).fold(0.0, f32::max);
    LEVELS.into_iter().find_map(|level| {
        let high: Vec<usize> = (0..model.facets.len())
            .filter(|&it| model.facets[it].corners.iter().all(|it| it.y > level * top))
            .collect();
        barrel(model, &high, Some(model.centroid(&high)).filter(|it| it.is_finite())?)
    })
}
