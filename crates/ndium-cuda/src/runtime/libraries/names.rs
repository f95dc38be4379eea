//! What NVIDIA calls the files of its libraries, and where its packages put them. The names follow cuda-pathfinder's.

/// A system, so that the names of each can be tested on any.
#[derive(Clone, Copy, PartialEq)]
pub enum System {
    Linux,
    Windows,
}

pub const THIS: System = if cfg!(windows) { System::Windows } else { System::Linux };

impl System {
    /// The file of a library in a major release of CUDA. It is never the unversioned name, which only a toolkit has,
    /// and which would therefore find the toolkit's copy even after another has been loaded.
    pub fn file(self, library: &str, release: i32) -> String {
        let version = match library {
            "cufft" | "cusolver" => release - 1,
            "cusparse" => 12,
            _ => release,
        };
        match (self, library) {
            (System::Linux, _) => format!("lib{library}.so.{version}"),
            (System::Windows, "nvrtc") => format!("nvrtc64_{version}0_0.dll"),
            (System::Windows, "nvJitLink") => format!("nvJitLink_{version}0_0.dll"),
            (System::Windows, _) => format!("{library}64_{version}.dll"),
        }
    }

    /// The file that NVRTC of this version opens by name when it first compiles.
    pub fn builtins(self, (major, minor): (i32, i32)) -> String {
        match self {
            System::Linux => format!("libnvrtc-builtins.so.{major}.{minor}"),
            System::Windows => format!("nvrtc-builtins64_{major}{minor}.dll"),
        }
    }

    /// Where libraries are within a toolkit, a conda environment, or one folder of pip's `nvidia` package.
    pub fn folders(self) -> &'static [&'static str] {
        match self {
            System::Linux => &["lib64", "lib"],
            System::Windows if cfg!(target_arch = "aarch64") => &["bin/arm64", "Library/bin/arm64"],
            System::Windows => &["bin/x86_64", "bin/x64", "bin", "Library/bin/x64", "Library/bin"],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::System::{Linux, Windows};

    #[test]
    fn files_have_nvidia_s_names() {
        let libraries = ["nvrtc", "nvJitLink", "cublasLt", "cublas", "cusparse", "cusolver", "cufft"];
        let names =
            |system: super::System, release| libraries.map(|name| system.file(name, release)).join(" ");
        assert_eq!(
            names(Linux, 12),
            "libnvrtc.so.12 libnvJitLink.so.12 libcublasLt.so.12 libcublas.so.12 libcusparse.so.12 libcusolver.so.11 \
             libcufft.so.11"
        );
        assert_eq!(
            names(Windows, 12),
            "nvrtc64_120_0.dll nvJitLink_120_0.dll cublasLt64_12.dll cublas64_12.dll cusparse64_12.dll \
             cusolver64_11.dll cufft64_11.dll"
        );
        assert_eq!(
            names(Windows, 13),
            "nvrtc64_130_0.dll nvJitLink_130_0.dll cublasLt64_13.dll cublas64_13.dll cusparse64_12.dll \
             cusolver64_12.dll cufft64_12.dll"
        );
        assert_eq!(Windows.builtins((12, 4)), "nvrtc-builtins64_124.dll");
    }
}
