//! Pictures of the `image` crate, as arrays of rows, columns and channels.

use std::ops::{Deref, DerefMut};

use image::flat::SampleLayout;
use image::{DynamicImage, FlatSamples, ImageBuffer, Pixel};

use crate::write::impl_writable;
use crate::{AnyArray, Array, ArrayRef, Element, Error, Result, View, ViewMut};

fn axes(layout: SampleLayout) -> Result<([usize; 3], [isize; 3])> {
    let shape = [layout.height as usize, layout.width as usize, layout.channels.into()];
    match [layout.height_stride, layout.width_stride, layout.channel_stride].map(isize::try_from) {
        [Ok(down), Ok(across), Ok(within)] => Ok((shape, [down, across, within])),
        _ => Err(Error::shape("from_samples", "a stride is larger than any memory", &[&shape])),
    }
}

impl<'a, T: Element> View<'a, T> {
    /// Borrows a picture, with the shape `[height, width, channels]`. It needs the feature `image`.
    ///
    /// ```
    /// let picture = image::RgbImage::from_pixel(4, 2, image::Rgb([10, 20, 30]));
    /// let view = ndium::View::from_image(&picture)?;
    /// assert_eq!(view.mean_axis([0, 1]), ndium::array![10.0, 20.0, 30.0]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn from_image<P: Pixel<Subpixel = T>>(
        picture: &'a ImageBuffer<P, impl Deref<Target = [T]>>,
    ) -> Result<Self> {
        let (shape, strides) = axes(picture.sample_layout())?;
        View::from_strided(picture, shape, strides)
    }

    /// As [`from_image`](Self::from_image), for samples in any layout, such as padded rows or separate planes.
    pub fn from_samples(samples: FlatSamples<&'a [T]>) -> Result<Self> {
        let (shape, strides) = axes(samples.layout)?;
        View::from_strided(samples.samples, shape, strides)
    }
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// As [`View::from_image`], to write.
    pub fn from_image<P: Pixel<Subpixel = T>>(
        picture: &'a mut ImageBuffer<P, impl DerefMut<Target = [T]>>,
    ) -> Result<Self> {
        let (shape, strides) = axes(picture.sample_layout())?;
        ViewMut::from_strided(picture, shape, strides)
    }

    /// As [`View::from_samples`], to write.
    pub fn from_samples(samples: FlatSamples<&'a mut [T]>) -> Result<Self> {
        let (shape, strides) = axes(samples.layout)?;
        ViewMut::from_strided(samples.samples, shape, strides)
    }
}

impl<T: Element> Array<T> {
    /// Takes over a picture without a copy. See [`View::from_image`].
    pub fn from_image<P: Pixel<Subpixel = T>>(picture: ImageBuffer<P, Vec<T>>) -> Result<Self> {
        let (shape, _) = axes(picture.sample_layout())?;
        let mut samples = picture.into_raw();
        samples.truncate(shape.iter().product());
        ndium_runtime::DynArray::from_vec(samples, &shape).map(Array::wrap)
    }

    /// Gives the array to a picture, from any device and in any layout. It copies as [`into_vec`](Self::into_vec) does.
    ///
    /// ```
    /// let picture: image::GrayImage = ndium::array![[0u8, 255]].into_image()?;
    /// assert_eq!((picture.dimensions(), picture[(1, 0)].0), ((2, 1), [255]));
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn into_image<P: Pixel<Subpixel = T>>(self) -> Result<ImageBuffer<P, Vec<T>>> {
        let size = self.picture_size::<P>("into_image")?;
        Ok(picture(size, self.raw.into_vec()?))
    }
}

impl AnyArray {
    /// Takes over what `image::open` gives, as `u8`, `u16` or `f32`. See [`View::from_image`].
    pub fn from_image(picture: DynamicImage) -> Result<AnyArray> {
        use DynamicImage::*;
        match picture {
            ImageLuma8(picture) => Array::from_image(picture).map(AnyArray::from),
            ImageLumaA8(picture) => Array::from_image(picture).map(AnyArray::from),
            ImageRgb8(picture) => Array::from_image(picture).map(AnyArray::from),
            ImageRgba8(picture) => Array::from_image(picture).map(AnyArray::from),
            ImageLuma16(picture) => Array::from_image(picture).map(AnyArray::from),
            ImageLumaA16(picture) => Array::from_image(picture).map(AnyArray::from),
            ImageRgb16(picture) => Array::from_image(picture).map(AnyArray::from),
            ImageRgba16(picture) => Array::from_image(picture).map(AnyArray::from),
            ImageRgb32F(picture) => Array::from_image(picture).map(AnyArray::from),
            ImageRgba32F(picture) => Array::from_image(picture).map(AnyArray::from),
            other => Err(Error::argument("from_image", format!("pixels of {:?} are unknown", other.color()))),
        }
    }
}

impl<T: Element> ArrayRef<T> {
    /// Lends the elements as a picture. They must be on the CPU and contiguous in C order. It needs the feature `image`.
    ///
    /// The shape is `[height, width, channels]`, or `[height, width]` for one channel.
    pub fn as_image<P: Pixel<Subpixel = T>>(&self) -> Result<ImageBuffer<P, &[T]>> {
        let size = self.picture_size::<P>("as_image")?;
        self.first("as_image")?;
        Ok(picture(size, self.as_slice().ok_or_else(|| scattered("as_image"))?))
    }

    /// The width and the height.
    fn picture_size<P: Pixel>(&self, op: &'static str) -> Result<[u32; 2]> {
        let (shape, channels) = (self.shape(), usize::from(P::CHANNEL_COUNT));
        let problem = match *shape {
            [height, width, ref rest @ ..] if rest == [channels] || (rest.is_empty() && channels == 1) => {
                match [width, height].map(u32::try_from) {
                    [Ok(width), Ok(height)] => return Ok([width, height]),
                    _ => format!("a picture's side is at most {}", u32::MAX),
                }
            }
            _ => format!("these pixels need the shape [height, width, {channels}]"),
        };
        Err(Error::shape(op, problem, &[shape]))
    }
}

impl_writable! {
    /// [`as_image`](ArrayRef::as_image), to write.
    pub fn as_image_mut<P: Pixel<Subpixel = T>>(&mut self) -> Result<ImageBuffer<P, &mut [T]>> {
        let size = self.picture_size::<P>("as_image_mut")?;
        self.first("as_image_mut")?;
        Ok(picture(size, self.as_slice_mut().ok_or_else(|| scattered("as_image_mut"))?))
    }
}

fn picture<P: Pixel, C: Deref<Target = [P::Subpixel]>>(
    [width, height]: [u32; 2],
    samples: C,
) -> ImageBuffer<P, C> {
    ImageBuffer::from_raw(width, height, samples).expect("the shape was checked")
}

fn scattered(op: &'static str) -> Error {
    Error::argument(
        op,
        "the elements are not contiguous in C order; copy them with `to_owned().into_image()`",
    )
}
