"""Writes archives with the OTF2 library. Each test's script follows this one, and runs in an empty folder."""
import collections
import struct

import _otf2 as lib

NONE = 2**32 - 1
USER, OPENMP, MPI, CUDA = 1, 3, 4, 5
THREAD, STREAM, METRICS = 1, 2, 3
UINT64, INT64, DOUBLE = 4, 8, 10
CHUNK_BYTES = 256 * 1024


class Location:
    """Has a method for each kind of event, which takes the time and then the record's fields."""

    def __init__(self, archive, id):
        self.id, self.events = id, 0
        self.writer = lib.Archive_GetEvtWriter(archive, id)
        self.definitions = lib.Archive_GetDefWriter(archive, id)

    def __getattr__(self, kind):
        def write(time, *fields, attributes=None):
            getattr(lib, "EvtWriter_" + kind)(self.writer, attributes, time, *fields)
            self.events += 1
        return write

    def call(self, start, end, region, *inside):
        self.Enter(start, region)
        for kind, *fields in inside:
            getattr(self, kind)(*fields)
        self.Leave(end, region)

    def metric(self, time, metric, *values):
        bits = [struct.unpack("Q", struct.pack("d", it))[0] if isinstance(it, float) else it for it in values]
        types = [DOUBLE if isinstance(it, float) else UINT64 for it in values]
        self.Metric(time, metric, types, [lib.MetricValue(unsigned_int=it) for it in bits])

    def map(self, kind, pairs, dense):
        table = lib.IdMap_Create(0 if dense else 1, len(pairs))
        for local, shared in sorted(pairs.items()):
            lib.IdMap_AddIdPair(table, local, shared)
        lib.DefWriter_WriteMappingTable(self.definitions, kind, table)

    def clock_offset(self, time, offset):
        lib.DefWriter_WriteClockOffset(self.definitions, time, offset, 0.0)


class Archive:
    """`t.otf2`. It has a method for each kind of definition, which takes strings for their ids."""

    def __init__(self, ticks_per_second=10**9, offset=0, length=10**6):
        self.handle = lib.Archive_Open(".", "t", lib.FILEMODE_WRITE, CHUNK_BYTES, CHUNK_BYTES,
                                       lib.SUBSTRATE_POSIX, lib.COMPRESSION_NONE)
        self.callbacks = lib.FlushCallbacks(pre_flush=lambda *_: lib.FLUSH, post_flush=None)
        lib.Archive_SetFlushCallbacks(self.handle, self.callbacks, None)
        lib.Archive_SetSerialCollectiveCallbacks(self.handle)
        lib.Archive_OpenDefFiles(self.handle)
        lib.Archive_OpenEvtFiles(self.handle)
        self.writer = lib.Archive_GetGlobalDefWriter(self.handle)
        self.strings, self.locations, self.regions = {}, [], 0
        self.ClockProperties(ticks_per_second, offset, length, 0)
        self.SystemTreeNode(0, "host", "node", NONE)

    def __getattr__(self, kind):
        def write(*fields):
            fields = [self.string(it) if isinstance(it, str) else it for it in fields]
            getattr(lib, "GlobalDefWriter_Write" + kind)(self.writer, *fields)
        return write

    def string(self, text):
        if text not in self.strings:
            self.strings[text] = len(self.strings)
            lib.GlobalDefWriter_WriteString(self.writer, self.strings[text], text)
        return self.strings[text]

    def region(self, name, paradigm=USER, role=1, line=0):
        self.regions += 1
        self.Region(self.regions, name, name, "", role, paradigm, 0, "main.c", line, line)
        return self.regions

    def location(self, id, group, name="Master thread", kind=THREAD):
        self.locations.append(Location(self.handle, id))
        self.Location(id, name, kind, 1, group)
        return self.locations[-1]

    def ranks(self, count):
        """Processes whose ids are sparse and fall as their ranks rise. Communicator 0 holds them all."""
        ranks = []
        for rank in range(count):
            self.LocationGroup(count - rank, f"Rank {rank}", 1, 0, NONE)
            ranks.append(self.location((count - rank) << 40, count - rank))
        self.Group(1000, "", 4, MPI, 0, [it.id for it in ranks])
        self.communicator(0, range(count))
        return ranks

    def communicator(self, id, ranks):
        self.Group(id, "", 5, MPI, 0, list(ranks))
        self.Comm(id, "", id, NONE, 0)

    def close(self):
        for location in self.locations:
            lib.Archive_CloseEvtWriter(self.handle, location.writer)
            lib.Archive_CloseDefWriter(self.handle, location.definitions)
        lib.Archive_Close(self.handle)

