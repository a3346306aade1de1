//! Loads the kernel programs, and hands their maps to the parts that use them.

use std::os::fd::AsFd;

use anyhow::{Context, bail};
use aya::{
    Ebpf, EbpfLoader,
    maps::{Map, MapError},
    programs::{
        PerfEvent, ProgramFd, RawTracePoint, RawTracePointRunOptions, TestRun,
        raw_trace_point::RawTracePointLink,
    },
};

use super::host::Fault;
use crate::sys::{Atomics, Mapped};

static OBJECT: &[u8] = aya::include_bytes_aligned!("../../../sensor-ebpf/probes-x86_64.o");

pub struct Probes {
    ebpf: Ebpf,
    pub cpus: usize,
}

impl Probes {
    pub fn load() -> Result<Self, Fault> {
        let load = || -> anyhow::Result<Self> {
            let cpus = aya::util::nr_cpus().map_err(|(_, error)| error)?.get();
            let mut ebpf = EbpfLoader::new()
                .map_max_entries("CPUS", cpus)
                .load(OBJECT)?;
            for (_, program) in ebpf.programs_mut() {
                match <&mut PerfEvent>::try_from(&mut *program) {
                    Ok(sampler) => sampler.load()?,
                    Err(_) => <&mut RawTracePoint>::try_from(program)?.load()?,
                }
            }
            Ok(Self {
                ebpf,
                cpus: cpus as usize,
            })
        };
        load().map_err(|error| Fault::bpf("load the kernel programs", error))
    }

    /// The program runs at `tracepoint` until the link is dropped.
    pub fn attach(&mut self, program: &str, tracepoint: &str) -> Result<RawTracePointLink, Fault> {
        let mut attach = || -> anyhow::Result<_> {
            let program = self.ebpf.program_mut(program).context("no such program")?;
            let program = <&mut RawTracePoint>::try_from(program)?;
            let link = program.attach(tracepoint)?;
            Ok(program.take_link(link)?)
        };
        attach().map_err(|error| Fault::bpf(&format!("attach to {tracepoint}"), error))
    }

    /// Runs a program once, interrupting whatever `cpu` is doing.
    pub fn run_on(&self, program: &str, cpu: usize) -> anyhow::Result<()> {
        let program =
            <&RawTracePoint>::try_from(self.ebpf.program(program).context("no such program")?)?;
        program.test_run(RawTracePointRunOptions {
            cpu: Some(cpu as u32),
            ..Default::default()
        })?;
        Ok(())
    }

    pub fn program(&self, name: &str) -> Result<ProgramFd, Fault> {
        let find = || -> anyhow::Result<_> {
            Ok(self
                .ebpf
                .program(name)
                .context("no such program")?
                .fd()?
                .try_clone()?)
        };
        find().map_err(|error| Fault::bpf(&format!("use the program {name}"), error))
    }

    pub fn take<T: TryFrom<Map, Error = MapError>>(&mut self, name: &str) -> Result<T, Fault> {
        self.take_with(name, |map| Ok(map.try_into()?))
    }

    pub fn take_mapped<T: Atomics>(&mut self, name: &str, len: usize) -> Result<Mapped<T>, Fault> {
        self.take_with(name, |map| match map {
            Map::Array(array) => Ok(Mapped::new(array.fd().as_fd(), len)?),
            _ => bail!("it is not an array"),
        })
    }

    fn take_with<T>(
        &mut self,
        name: &str,
        convert: impl FnOnce(Map) -> anyhow::Result<T>,
    ) -> Result<T, Fault> {
        let map = self.ebpf.take_map(name).context("no such map");
        map.and_then(convert)
            .map_err(|error| Fault::bpf(&format!("open the map {name}"), error))
    }

    pub fn take_log(&mut self) -> Result<KernelLog, Fault> {
        aya_log::EbpfLogger::init(&mut self.ebpf)
            .map_err(|error| Fault::bpf("open the probes' log", error))
    }
}

pub type KernelLog = aya_log::EbpfLogger<&'static dyn log::Log>;
