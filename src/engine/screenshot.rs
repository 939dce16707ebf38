//! A frame as a PNG file.

use machine::devices::vga::Frame;

/// The levels in a colour of the form 00RRGGBB.
pub fn rgb(colour: u32) -> [u8; 3] {
    let [_, red, green, blue] = colour.to_be_bytes();
    [red, green, blue]
}

/// The same frame always gives the same bytes.
pub fn encode(frame: &Frame) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, frame.width as u32, frame.height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let samples: Vec<u8> = frame.pixels.iter().flat_map(|&pixel| rgb(pixel)).collect();
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&samples)?;
    writer.finish()?;
    Ok(file)
}
