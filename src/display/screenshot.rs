//! A frame as a PNG file.

use machine::devices::vga::Frame;

/// The same frame always gives the same bytes.
pub fn encode(frame: &Frame) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, frame.width as u32, frame.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let samples: Vec<u8> =
        frame.pixels.iter().flat_map(|&pixel| super::cells::rgb(pixel)).collect();
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&samples)?;
    writer.finish()?;
    Ok(file)
}
