//! The size of a cell, and the shapes that are drawn in one without a font.

pub(crate) const WIDTH: i32 = 10;
pub(crate) const HEIGHT: i32 = 20;
/// From the top of a cell.
pub(crate) const BASELINE: i32 = 15;
/// The em at which a usual monospace font is as wide as a cell.
pub(crate) const FONT_SIZE: f32 = 16.6;

pub(crate) type Point = (f32, f32);

/// In pixels, from the top left of its cell.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Shape {
    /// Left, top, right and bottom.
    Rect([i32; 4]),
    /// The whole cell, with this opacity.
    Shade(f32),
    /// A line through the points, one pixel thick.
    Line(Vec<Point>),
    Triangle([Point; 3]),
}

impl Shape {
    /// How much of the pixel it covers, from 0 to 1.
    pub(crate) fn coverage(&self, x: i32, y: i32) -> f32 {
        let centre = (x as f32 + 0.5, y as f32 + 0.5);
        match self {
            Shape::Rect([left, top, right, bottom]) => {
                f32::from((*left..*right).contains(&x) && (*top..*bottom).contains(&y))
            }
            Shape::Shade(opacity) => *opacity,
            Shape::Line(points) => {
                let each = points.array_windows().map(|&[from, to]| distance(centre, from, to));
                (1.0 - each.fold(f32::MAX, f32::min)).max(0.0)
            }
            &Shape::Triangle([a, b, c]) => {
                let depths = [(a, b), (b, c), (c, a)].map(|(from, to)| depth(centre, from, to));
                (depths.into_iter().fold(f32::MAX, f32::min) + 0.5).clamp(0.0, 1.0)
            }
        }
    }
}

fn distance((x, y): Point, from: Point, to: Point) -> f32 {
    let ((x, y), (dx, dy)) = ((x - from.0, y - from.1), (to.0 - from.0, to.1 - from.1));
    let along = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
    (x - along * dx).hypot(y - along * dy)
}

/// How far a point is inside the edge of a shape whose corners go clockwise.
fn depth((x, y): Point, from: Point, to: Point) -> f32 {
    let (dx, dy) = (to.0 - from.0, to.1 - from.1);
    (dx * (y - from.1) - dy * (x - from.0)) / dx.hypot(dy)
}
