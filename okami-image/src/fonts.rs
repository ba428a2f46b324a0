//! Finding a font for each character: the one that is built in, or else one of the system's.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use ab_glyph::{Font, FontArc, FontRef, FontVec, GlyphImageFormat};
use epaint_default_fonts::{HACK_REGULAR, NOTO_EMOJI_REGULAR};

const SYSTEM_FOLDERS: [&str; 4] =
    ["/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts", "/Library/Fonts"];
const HOME_FOLDERS: [&str; 3] = [".local/share/fonts", ".fonts", "Library/Fonts"];
/// Links may lead in a circle.
const MOST_DEPTH: u8 = 5;
/// Files with these in their names are tried first, since they have most of what a terminal shows.
const LIKELY: [&str; 6] = ["emoji", "sansmono.", "cjk", "dejavusans.", "symbol", "mono"];
const STYLES: [&str; 7] = ["bold", "italic", "oblique", "light", "thin", "black", "serif"];

/// A font for each of the characters that it was made for, where there is one.
pub(crate) struct Fonts(HashMap<char, FontArc>);

impl Fonts {
    /// It reads the system's fonts only for what the first one lacks, and only until that is found.
    pub(crate) fn find(mut missing: BTreeSet<char>) -> Fonts {
        let mut found = HashMap::new();
        let built_in = |data| FontRef::try_from_slice(data).ok().map(FontArc::new);
        let system = std::iter::once_with(system_files)
            .flatten()
            .filter_map(|path| FontVec::try_from_vec(fs::read(path).ok()?).ok().map(FontArc::new));
        let mut fonts =
            built_in(HACK_REGULAR).into_iter().chain(system).chain(built_in(NOTO_EMOJI_REGULAR));
        while !missing.is_empty()
            && let Some(font) = fonts.next()
        {
            let drawn = missing.extract_if(.., |&c| can_draw(&font, c));
            found.extend(drawn.map(|c| (c, font.clone())));
        }
        Fonts(found)
    }

    pub(crate) fn get(&self, c: char) -> Option<&FontArc> {
        self.0.get(&c)
    }
}

/// Some fonts have their glyphs in forms that are not read here.
fn can_draw(font: &FontArc, c: char) -> bool {
    let id = font.glyph_id(c);
    let format = || font.glyph_raster_image2(id, u16::MAX).map(|image| image.format);
    id.0 != 0 && (font.outline(id).is_some() || matches!(format(), Some(GlyphImageFormat::Png)))
}

/// With the likeliest first.
fn system_files() -> Vec<PathBuf> {
    let home = std::env::home_dir();
    let own = home.iter().flat_map(|home| HOME_FOLDERS.map(|folder| home.join(folder)));
    let mut files = Vec::new();
    for folder in own.chain(SYSTEM_FOLDERS.map(PathBuf::from)) {
        add_files(&folder, MOST_DEPTH, &mut files);
    }
    files.sort_by_cached_key(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let rank = LIKELY.iter().position(|part| name.contains(part)).unwrap_or(LIKELY.len());
        (STYLES.iter().any(|style| name.contains(style)), rank, name)
    });
    files
}

fn add_files(folder: &Path, depth: u8, files: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let kind = path.extension().unwrap_or_default().to_ascii_lowercase();
        if ["ttf", "otf", "ttc", "otc"].iter().any(|font| kind == *font) && path.is_file() {
            files.push(path);
        } else if depth > 0 && path.is_dir() {
            add_files(&path, depth - 1, files);
        }
    }
}
