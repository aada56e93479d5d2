//! FLAC, MP3, Ogg Vorbis and AIFF through `symphonia`, scaled so that full scale is 1.
//!
//! `symphonia` is made for playback, and skips what is damaged. A skipped frame would shift every later sample,
//! so this module checks that none is missing.

use std::io::{BufReader, ErrorKind, Read};

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_FLAC, CODEC_ID_VORBIS};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadBytes, ReadOnlySource};
use symphonia::core::packet::Packet;

use crate::files::{Input, Output};
use crate::{Result, bail};

/// Maximum padding that an MP3 encoder can declare, in frames, with one packet to spare.
const MP3_MAX_PADDING: u64 = 4095 + 1152;

/// The speaker positions that a WAV channel mask has bits for.
const WAV_SPEAKERS: u64 = (1 << 18) - 1;

impl MediaSource for Input<'_> {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}

pub fn decode(input: Input, output: &mut Output, is_mp3: bool) -> Result<()> {
    let mut reader = open(input.clone(), is_mp3)?;
    let Some(track) = reader.default_track(TrackType::Audio).cloned() else {
        bail!("It has no audio track.");
    };
    let Some(parameters) = track.codec_params.as_ref().and_then(|parameters| parameters.audio()) else {
        bail!("Its audio is in an unknown codec. Export it as WAV or FLAC.");
    };
    let (Some(rate @ 1..), Some(channels)) = (parameters.sample_rate, &parameters.channels) else {
        bail!("Its header gives no sample rate or no channels.");
    };
    let columns = channels.count() as u64;
    output.check_size(&[track.num_frames.unwrap_or(0), columns])?;
    output.layout.pages = 1;
    output.layout.columns = columns;
    output.layout.rate = rate;
    output.layout.channel_mask = channel_mask(channels);
    let fits_single =
        is_mp3 || parameters.codec == CODEC_ID_VORBIS || matches!(parameters.bits_per_sample, Some(..=24));
    output.layout.sample_bytes = if fits_single { 4 } else { 8 };

    let options = AudioDecoderOptions::default().verify(true);
    let mut decoder = symphonia::default::get_codecs().make_audio_decoder(parameters, &options)?;
    let mut mp3 = if is_mp3 { Some(Mp3Check::new(input)?) } else { None };
    let mut samples: Vec<f64> = Vec::new();
    let mut frames = 0;
    let mut first_sample = None;
    while let Some(packet) = next_packet(reader.as_mut(), frames)? {
        if packet.track_id != track.id {
            continue;
        }
        if let Some(check) = &mut mp3
            && !check.is_audio(&packet, frames)?
        {
            break;
        }
        // A FLAC file may state no length, but each of its frames states its position.
        let first_sample = *first_sample.get_or_insert(packet.pts.get());
        if parameters.codec == CODEC_ID_FLAC && packet.pts.get().abs_diff(first_sample) != frames {
            bail!("It is damaged after sample {frames}.");
        }
        let Ok(audio) = decoder.decode(&packet) else {
            bail!("It is damaged after sample {frames}.");
        };
        if audio.spec().rate() != rate || audio.spec().channels().count() as u64 != columns {
            bail!("Its sample rate or its channels change after sample {frames}.");
        }
        frames += audio.frames() as u64;
        output.check_size(&[frames, columns])?;
        audio.copy_to_vec_interleaved(&mut samples);
        output.write(samples.iter().copied())?;
    }

    // MP3 encoders differ on whether the stated length counts the packet that holds it.
    let mp3_packet_frames = if rate >= 32_000 { 1152 } else { 576 };
    let tolerance = if is_mp3 { mp3_packet_frames } else { 0 };
    if let Some(stated) = track.num_frames.filter(|stated| stated.abs_diff(frames) > tolerance) {
        bail!("It is damaged or cut short: it states {stated} samples, and {frames} could be decoded.");
    }
    if decoder.finalize().verify_ok == Some(false) {
        bail!("It is damaged: its samples do not match its checksum.");
    }
    output.layout.rows = frames;
    Ok(())
}

fn open<'a>(input: Input<'a>, is_mp3: bool) -> Result<Box<dyn FormatReader + 'a>> {
    // Given a source that can seek, `symphonia` reports an estimate as the length of an MP3 that states none.
    let source: Box<dyn MediaSource + 'a> =
        if is_mp3 { Box::new(ReadOnlySource::new(input)) } else { Box::new(input) };
    let stream = MediaSourceStream::new(source, Default::default());
    Ok(symphonia::default::get_probe().probe(&Hint::new(), stream, Default::default(), Default::default())?)
}

fn next_packet(reader: &mut dyn FormatReader, frames: u64) -> Result<Option<Packet>> {
    match reader.next_packet() {
        Err(Error::ResetRequired) => bail!("It is a chain of several recordings. Export one of them."),
        Err(Error::IoError(cause)) if cause.kind() == ErrorKind::UnexpectedEof => {
            bail!("It is cut short after sample {frames}.")
        }
        other => Ok(other?),
    }
}

fn channel_mask(channels: &Channels) -> u32 {
    match channels {
        Channels::Positioned(speakers) if channels.count() > 2 && speakers.bits() <= WAV_SPEAKERS => {
            speakers.bits() as u32
        }
        _ => 0,
    }
}

/// Checks that the packets of an MP3 file are contiguous, which shows that none was skipped.
struct Mp3Check<'a> {
    file: BufReader<Input<'a>>,
    trimmed_frames: u64,
}

impl<'a> Mp3Check<'a> {
    fn new(input: Input<'a>) -> Result<Self> {
        let first_packet = open(input.clone(), true)?.into_inner().pos();
        Ok(Mp3Check { file: BufReader::new(input.at(first_packet)), trimmed_frames: 0 })
    }

    /// Checks the next packet. Returns false for one that the demuxer found by chance inside the APE tag at the end
    /// of the file.
    fn is_audio(&mut self, packet: &Packet, frames: u64) -> Result<bool> {
        let mut stored = vec![0; packet.data.len()];
        self.file.read_exact(&mut stored)?;
        if stored.starts_with(b"APETAGEX") {
            return Ok(false);
        }
        if *stored != *packet.data {
            bail!("It is damaged after sample {frames}, or is several files joined there.");
        }
        self.trimmed_frames += packet.trim_end.get();
        if self.trimmed_frames > MP3_MAX_PADDING {
            bail!("Its header states {frames} samples, but the audio goes on past them.");
        }
        Ok(true)
    }
}
