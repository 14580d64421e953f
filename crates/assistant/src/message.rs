//! What a person may send.

use base64::prelude::{BASE64_STANDARD, Engine};
use sablon_protocol::{Code, Result, api::NewMessage};
use sablon_store::Picture;

const LONGEST_TEXT: usize = 200_000;
const MOST_IMAGES: usize = 4;
/// In base64. It is the least that any provider takes.
const LARGEST_IMAGE: usize = 5 << 20;
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// Returns its images.
pub(crate) fn check(message: &NewMessage) -> Result<Vec<Picture>> {
    if message.text.trim().is_empty() && message.images.is_empty() {
        return Err(Code::InvalidRequest.because("The message is empty."));
    }
    if message.text.len() > LONGEST_TEXT {
        return Err(Code::TooLarge.because("A message is at most 200 kB. Put the rest in a file."));
    }
    if message.images.len() > MOST_IMAGES {
        return Err(Code::TooLarge.because("A message has at most 4 images."));
    }
    message.images.iter().zip(1..).map(|(base64, number)| picture(base64, number)).collect()
}

fn picture(base64: &str, number: usize) -> Result<Picture> {
    // The `base64` command wraps its lines.
    let base64: String = base64.split_ascii_whitespace().collect();
    if base64.len() > LARGEST_IMAGE {
        return Err(Code::TooLarge.because(format!("Image {number} is over 3.75 MB.")));
    }
    let kind = BASE64_STANDARD.decode(&base64).ok().and_then(|bytes| infer::get(&bytes));
    match kind.map(|kind| kind.mime_type()).filter(|kind| IMAGE_TYPES.contains(kind)) {
        Some(media_type) => Ok(Picture { media_type: media_type.into(), base64 }),
        None => Err(Code::InvalidRequest
            .because(format!("Image {number} is not a PNG, JPEG, GIF or WebP file in base64."))),
    }
}
