//! The box-drawing characters, as lines that reach the edges of their cells and so join.

use crate::shape::{HEIGHT, Shape, WIDTH};

/// For each character from U+2500, its arms to the left, top, right and bottom: none, light, heavy
/// or double.
const ARMS: &[u8] = b"\
    1010 2020 0101 0202 1010 2020 0101 0202 1010 2020 0101 0202 0011 0021 0012 0022 \
    1001 2001 1002 2002 0110 0120 0210 0220 1100 2100 1200 2200 0111 0121 0211 0112 \
    0212 0221 0122 0222 1101 2101 1201 1102 1202 2201 2102 2202 1011 2011 1021 2021 \
    1012 2012 1022 2022 1110 2110 1120 2120 1210 2210 1220 2220 1111 2111 1121 2121 \
    1211 1112 1212 2211 1221 2112 1122 2221 2122 2212 1222 2222 1010 2020 0101 0202 \
    3030 0303 0031 0013 0033 3001 1003 3003 0130 0310 0330 3100 1300 3300 0131 0313 \
    0333 3101 1303 3303 3031 1013 3033 3130 1310 3330 3131 1313 3333 0011 1001 1100 \
    0110 0000 0000 0000 1000 0100 0010 0001 2000 0200 0020 0002 1020 0102 2010 0201";
const NONE: u8 = b'0';
const HEAVY: u8 = b'2';
const DOUBLE: u8 = b'3';

/// The pixel in which the arms meet.
const CENTRE: (i32, i32) = (4, 9);
/// From there to each line of a double arm.
const APART: i32 = 2;

pub(crate) fn shapes(c: char) -> Option<Vec<Shape>> {
    let index = u32::from(c).checked_sub(0x2500).filter(|&index| index < 0x80)? as usize;
    let arms: [u8; 4] = *ARMS[index * 5..].first_chunk()?;
    let (width, height) = (WIDTH as f32, HEIGHT as f32);
    let rising = || Shape::Line(vec![(0.0, height), (width, 0.0)]);
    let falling = || Shape::Line(vec![(0.0, 0.0), (width, height)]);
    Some(match c {
        '╌'..='╏' => dashes(arms, 2),
        '┄'..='┇' => dashes(arms, 3),
        '┈'..='┋' => dashes(arms, 4),
        '╭'..='╰' => vec![arc(arms)],
        '╱' => vec![rising()],
        '╲' => vec![falling()],
        '╳' => vec![rising(), falling()],
        _ => (0..4).flat_map(|direction| arm(arms, direction)).collect(),
    })
}

/// How far a line of this weight reaches to each side of its middle pixel.
fn spread(weight: u8) -> i32 {
    (weight == HEAVY).into()
}

fn arm(arms: [u8; 4], direction: usize) -> Vec<Shape> {
    let (weight, opposite) = (arms[direction], arms[(direction + 2) % 4]);
    // The arms across it: the upper or left one, and the other.
    let across = if direction.is_multiple_of(2) { [arms[1], arms[3]] } else { [arms[0], arms[2]] };
    // It lies `aside` of the centre, and starts `start` pixels out from it.
    let line = |aside: i32, start: i32| {
        let ((x, y), spread) = (CENTRE, spread(weight));
        let (from, to) = (aside - spread, aside + spread + 1);
        Shape::Rect(match direction {
            0 => [0, y + from, x - start + 1, y + to],
            1 => [x + from, 0, x + to, y - start + 1],
            2 => [x + start, y + from, WIDTH, y + to],
            _ => [x + from, y + start, x + to, HEIGHT],
        })
    };
    let start_of_double = |near, far| match (near, far) {
        (DOUBLE, _) => APART,
        (_, DOUBLE) => -APART,
        _ => 0,
    };
    match (weight, across) {
        (NONE, _) => Vec::new(),
        (DOUBLE, [a, b]) => {
            vec![line(-APART, start_of_double(a, b)), line(APART, start_of_double(b, a))]
        }
        (_, [DOUBLE, DOUBLE]) if opposite == NONE => vec![line(0, APART)],
        (_, [DOUBLE, _] | [_, DOUBLE]) => vec![line(0, -APART)],
        (_, [a, b]) => vec![line(0, -spread(a.max(b)))],
    }
}

fn dashes([left, top, ..]: [u8; 4], count: i32) -> Vec<Shape> {
    let ((x, y), spread) = (CENTRE, spread(left.max(top)));
    let dash = |index: i32| match left {
        NONE => {
            let (from, to) = (index * HEIGHT / count + 1, (index + 1) * HEIGHT / count - 1);
            [x - spread, from, x + spread + 1, to]
        }
        _ => [index * WIDTH / count, y - spread, (index + 1) * WIDTH / count - 1, y + spread + 1],
    };
    (0..count).map(dash).map(Shape::Rect).collect()
}

fn arc([left, top, ..]: [u8; 4]) -> Shape {
    const RADIUS: f32 = 4.0;
    let (x, y) = (CENTRE.0 as f32 + 0.5, CENTRE.1 as f32 + 0.5);
    let (dx, edge_x) = if left == NONE { (RADIUS, WIDTH) } else { (-RADIUS, 0) };
    let (dy, edge_y) = if top == NONE { (RADIUS, HEIGHT) } else { (-RADIUS, 0) };
    let bend = (0..=6u8).map(|step| (f32::from(step) * 15.0).to_radians().sin_cos());
    let bend = bend.map(|(sin, cos)| (x + dx * (1.0 - sin), y + dy * (1.0 - cos)));
    Shape::Line([(edge_x as f32, y)].into_iter().chain(bend).chain([(x, edge_y as f32)]).collect())
}
