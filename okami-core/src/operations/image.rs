//! Screenshots, by way of a renderer that the binding brings, so that this crate needs no fonts.

use std::str::FromStr;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Deserialize;
use smart_default::SmartDefault;

use super::handle::Bytes;
use crate::model::from_name;
use crate::pending::{Pending, blocking};
use crate::transcript::Picture;
use crate::{Error, Result, Screen};

type Png = fn(&Screen) -> Result<Vec<u8>>;
type Svg = fn(&Screen) -> String;

static RENDERER: OnceLock<(Png, Svg)> = OnceLock::new();

/// Gives the `screenshot` operations the two functions of `okami-image`. Only the first call counts.
pub fn set_renderer(png: Png, svg: Svg) {
    RENDERER.get_or_init(|| (png, svg));
}

#[derive(Clone, Copy, SmartDefault, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Screenshot {
    /// The kind of image; png by default.
    #[serde(deserialize_with = "from_name")]
    format: ImageFormat,
}

#[derive(Clone, Copy, Default, serde::Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ImageFormat {
    #[default]
    Png,
    Svg,
}

impl FromStr for ImageFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<ImageFormat> {
        match &*text.trim().to_ascii_lowercase() {
            "png" => Ok(ImageFormat::Png),
            "svg" => Ok(ImageFormat::Svg),
            _ => Err(Error::invalid("there is no such format of image; use png or svg")),
        }
    }
}

impl Screenshot {
    pub(super) fn of_screen(self, screen: &Screen) -> Result<Bytes> {
        let missing = || Error::invalid("this host draws no images; it must call set_renderer");
        let (png, svg) = RENDERER.get().ok_or_else(missing)?;
        match self.format {
            ImageFormat::Png => png(screen).map(Bytes),
            ImageFormat::Svg => Ok(Bytes(svg(screen).into_bytes())),
        }
    }

    pub(super) fn of(self, picture: Pending<Picture>) -> Pending<Bytes> {
        picture.then(move |picture| Ok(blocking(move || self.of_screen(&picture.into_screen()?))))
    }
}
