//! The four ways to lay the sphere on the screen. On flat maps the listener's left is on the left.

use std::f64::consts::{FRAC_PI_2, PI};

use egui::{Pos2, Rect, Vec2, vec2};

use crate::Direction;
use crate::numeric::elementary::sin_cos;
use crate::numeric::simd;
use crate::scene::{Projection, SphereView};
use crate::sphere::{cross, dot};

/// The radius of each hemisphere's disc, in half-widths of the map. It leaves a gap between them.
const DISC: f64 = 0.485;

/// Width over height.
pub(super) fn aspect(projection: Projection) -> f32 {
    match projection {
        Projection::EqualArea | Projection::LateralPolar => 2.0,
        Projection::Hemispheres => 1.0 / DISC as f32,
        Projection::Globe => 1.0,
    }
}

/// The nearest point of the unit disc, its squared radius, and whether it is the point itself.
#[inline(always)]
fn in_disc(u: f32, v: f32) -> (f32, f32, f32, bool) {
    let radius = (u * u + v * v).sqrt();
    let scale = 1.0 / radius.max(1.0);
    (u * scale, v * scale, (radius * scale).powi(2), radius <= 1.0)
}

/// The vector at a point of Lambert's disc of the hemisphere ahead, and whether the point is on it.
#[inline(always)]
fn hemisphere(u: f32, v: f32) -> ([f32; 3], bool) {
    let (u, v, squared, inside) = in_disc(u, v);
    let scale = (2.0 - squared).sqrt();
    ([1.0 - squared, -u * scale, v * scale], inside)
}

/// A projection placed on the screen. Map coordinates run from −1 to 1, rightwards and upwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lens {
    pub projection: Projection,
    /// The whole map, which may be larger than what is visible.
    pub rect: Rect,
    /// The globe's screen right, screen up, and towards the viewer.
    pub camera: [[f64; 3]; 3],
}

impl Lens {
    /// The largest map that fits in `space`.
    pub fn fitting(view: &SphereView, space: Rect) -> Self {
        let aspect = aspect(view.projection);
        let rect = Rect::from_center_size(
            space.center(),
            vec2(aspect, 1.0) * space.height().min(space.width() / aspect),
        );
        let [azimuth, elevation] = view.globe_deg;
        let toward = Direction::from_azimuth_elevation_deg(azimuth, elevation).vector();
        let right = Direction::from_azimuth_elevation_deg(azimuth + 90.0, 0.0).vector();
        Self { projection: view.projection, rect, camera: [right, cross(toward, right), toward] }
    }

    fn screen_from_map(&self, [u, v]: [f64; 2]) -> Pos2 {
        self.rect.center() + 0.5 * vec2(u as f32, -v as f32) * self.rect.size()
    }

    /// Where a direction is drawn; `None` on the far side of the globe.
    pub fn project(&self, direction: Direction) -> Option<Pos2> {
        let [x, y, z] = direction.vector();
        // Lambert's equal-area disc of the hemisphere around the first axis.
        let disc = |x: f64, y: f64, z: f64| [-y, z].map(|part| part / (1.0 + x).sqrt());
        let map = match self.projection {
            // Hammer's projection is that disc, after halving every azimuth.
            Projection::EqualArea => {
                let level = (x * x + y * y).sqrt();
                disc(
                    (0.5 * level * (level + x)).max(0.0).sqrt(),
                    (0.5 * level * (level - x)).max(0.0).sqrt().copysign(y),
                    z,
                )
            }
            Projection::Hemispheres => {
                let [u, v] = disc(x.abs(), y, z);
                [DISC * u + if x >= -1e-9 { DISC - 1.0 } else { 1.0 - DISC }, v]
            }
            Projection::Globe => {
                let [u, v, toward] = self.camera.map(|axis| dot(axis, [x, y, z]));
                (toward >= -1e-6).then_some([u, v])?
            }
            Projection::LateralPolar => {
                [-direction.lateral_deg() / 90.0, (direction.polar_deg() - 90.0) / 180.0]
            }
        };
        Some(self.screen_from_map(map))
    }

    /// What `look` makes of [`Self::vector_at`] each point of a line, from `start` in equal steps.
    pub fn scan<T>(&self, start: Pos2, step: Vec2, results: &mut [T], look: impl Fn([f32; 3], bool) -> T) {
        // With the projection a constant, each loop is free of branches and vectorises.
        macro_rules! in_each {
            ($($projection:ident)*) => {
                match self.projection {
                    $(Projection::$projection => {
                        let lens = Self { projection: Projection::$projection, ..*self };
                        for (index, result) in results.iter_mut().enumerate() {
                            let (vector, inside) = lens.vector_at(start + step * index as i32 as f32);
                            *result = look(vector, inside);
                        }
                    })*
                }
            };
        }
        simd::vectorise(
            #[inline(always)]
            move || in_each!(EqualArea Hemispheres Globe LateralPolar),
        );
    }

    /// The vector at a point and whether the point is on the map. Off the map, it is the nearest edge's.
    #[inline(always)]
    fn vector_at(&self, point: Pos2) -> ([f32; 3], bool) {
        let offset = 2.0 * (point - self.rect.center()) / self.rect.size();
        let (u, v) = (offset.x, -offset.y);
        match self.projection {
            Projection::EqualArea => {
                let ([x, y, z], inside) = hemisphere(u, v);
                let level = (x * x + y * y).sqrt() + 1e-12;
                ([(x * x - y * y) / level, 2.0 * (x + 1e-12) * y / level, z], inside)
            }
            Projection::Hemispheres => {
                let (side, disc) = (1f32.copysign(u), DISC as f32);
                let ([x, y, z], inside) = hemisphere((u - side * (1.0 - disc)) / disc, v);
                ([-side * x, y, z], inside)
            }
            Projection::Globe => {
                let (u, v, squared, inside) = in_disc(u, v);
                let ([right, up, toward], depth) = (self.camera, (1.0 - squared).max(0.0).sqrt());
                let part =
                    |axis: usize| u * right[axis] as f32 + v * up[axis] as f32 + depth * toward[axis] as f32;
                ([part(0), part(1), part(2)], inside)
            }
            Projection::LateralPolar => {
                let (u, v) = (f64::from(u), f64::from(v));
                let ((left, level), (back, up)) =
                    (sin_cos(-FRAC_PI_2 * u.clamp(-1.0, 1.0)), sin_cos(PI * v.clamp(-1.0, 1.0)));
                ([(-level * back) as f32, left as f32, (level * up) as f32], u.abs() <= 1.0 && v.abs() <= 1.0)
            }
        }
    }

    /// The direction at a point of the map.
    pub fn direction_at(&self, point: Pos2) -> Option<Direction> {
        let (vector, inside) = self.vector_at(point);
        Direction::from_vector(vector.map(f64::from)).filter(|_| inside)
    }

    /// The edge of each convex piece of the map.
    pub fn outlines(&self) -> Vec<Vec<Pos2>> {
        let oval = |centre: f64, width: f64| {
            let point = |step: i32| Vec2::angled(step as f32 * std::f32::consts::TAU / 120.0);
            (0..120)
                .map(point)
                .map(|on| self.screen_from_map([centre + width * f64::from(on.x), -f64::from(on.y)]))
                .collect()
        };
        match self.projection {
            Projection::EqualArea | Projection::Globe => vec![oval(0.0, 1.0)],
            Projection::Hemispheres => vec![oval(DISC - 1.0, DISC), oval(1.0 - DISC, DISC)],
            Projection::LateralPolar => vec![vec![
                self.rect.left_top(),
                self.rect.right_top(),
                self.rect.right_bottom(),
                self.rect.left_bottom(),
            ]],
        }
    }

    /// A path on the screen, cut wherever it crosses a seam or goes out of sight.
    pub fn strokes(&self, path: impl IntoIterator<Item = Direction>) -> Vec<Vec<Pos2>> {
        let mut strokes: Vec<Vec<Pos2>> = vec![Vec::new()];
        let half = |point: Pos2| self.projection == Projection::Hemispheres && point.x > self.rect.center().x;
        let limit = 0.12 * self.rect.height();
        for point in path.into_iter().map(|direction| self.project(direction)) {
            let last = strokes.last().and_then(|stroke| stroke.last().copied());
            let joins = |(last, point): (Pos2, Pos2)| {
                last.distance_sq(point) < limit * limit && half(last) == half(point)
            };
            if last.is_some() && !last.zip(point).is_some_and(joins) {
                strokes.push(Vec::new());
            }
            strokes.last_mut().into_iter().for_each(|stroke| stroke.extend(point));
        }
        strokes.retain(|stroke| stroke.len() > 1);
        strokes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Choice;

    #[test]
    fn every_visible_direction_comes_back_from_its_place() {
        for &projection in Projection::ALL {
            let lens = Lens::fitting(
                &SphereView { projection, ..SphereView::default() },
                Rect::from_min_size(Pos2::ZERO, vec2(900.0, 500.0)),
            );
            let visible: Vec<_> = crate::sphere::spiral(500)
                .into_iter()
                .filter_map(|at| Some((at, lens.project(at)?)))
                .collect();
            assert!(visible.len() >= if projection == Projection::Globe { 240 } else { 500 });
            for (direction, point) in visible {
                let back = Direction::from_vector(lens.vector_at(point).0.map(f64::from)).unwrap();
                assert!(
                    back.angle_to_deg(direction) < 0.1,
                    "{direction} came back as {back} in {projection:?}"
                );
            }
        }
    }
}
