"""Writes every kind of event with random fields, and prints what the library reads back in the form of `Event`."""
import inspect
import random

import otf2
from otf2.event_reader import BufferedEventReader

random.seed(4)
archive = Archive()
kinds = {name[10:]: list(inspect.signature(function).parameters)[3:] for name, function in vars(lib).items()
         if name.startswith("EvtWriter_") and "attributeList" in inspect.signature(function).parameters}
BYTES = {"measurementMode", "collectiveOp", "lockType", "syncType", "type", "model", "mode", "whence", "ioParadigm"}
WIDE = {"msgLength", "requestID", "sizeSent", "sizeReceived", "taskID", "value", "bytes", "bytesSent", "bytesResult"}


def field(name, time):
    if name == "stopTime":
        return time + 9
    if name == "programArguments":
        return [70000] * 90  # Makes a record too long for a length of one byte.
    if name in BYTES:
        return random.randrange(3)
    bits = 64 if name in WIDE else 32
    return random.choice([random.randrange(12), random.getrandbits(random.randint(1, bits)), 2**bits - 1])


attributes = lib.AttributeList_New()
for number, location in enumerate(archive.ranks(3)):
    if number:
        for table in range(15):
            location.map(table, {it: random.randrange(100, 999) for it in range(0, 9, number)}, dense=number == 1)
        for time in range(10**12 + 10**6, 10**12 + 10**7, 3 * 10**6):
            location.clock_offset(time, random.randint(-9999, 9999))
    time = 10**12
    for _ in range(36000):
        time += random.choice([0, random.randrange(2000)])
        kind = random.choice(list(kinds))
        if kind == "Metric":
            location.metric(time, random.randrange(12), random.getrandbits(64), random.random())
            continue
        if random.random() < 0.1:
            lib.AttributeList_AddUint64(attributes, 1, time)
        getattr(location, kind)(time, *[field(name, time) for name in kinds[kind]], attributes=attributes)
archive.close()

NO_REQUEST = 2**64 - 1
MARKS = dict(MpiRequestTest=20, ThreadCreate=62, ThreadWait=64, CommCreate=87, CommDestroy=88)
for first, names in {
    35: "RmaWinCreate RmaWinDestroy RmaCollectiveBegin RmaCollectiveEnd RmaGroupSync RmaRequestLock RmaAcquireLock "
        "RmaTryLock RmaReleaseLock RmaSync RmaWaitChange",
    49: "RmaOpCompleteBlocking RmaOpCompleteNonBlocking RmaOpTest RmaOpCompleteRemote",
    69: "IoCreateHandle IoDestroyHandle IoDuplicateHandle IoSeek IoChangeStatusFlags IoDeleteFile",
    76: "IoOperationTest IoOperationIssued",
    80: "IoAcquireLock IoReleaseLock IoTryLock",
}.items():
    MARKS.update({name: first + place for place, name in enumerate(names.split())})

TRANSFER = "(Transfer {{ partner: {0}, communicator: {1}, tag: {2}, bytes: {3}, request: {4} }})"
COLLECTIVE = "Collective(Collective {{ communicator: {1}, root: {2}, sent: {3}, received: {4}, request: {5} }})"
FORMS = {name: form for names, form in {
    "BufferFlush": "Flush({0})", "Enter": "Enter({0})", "Leave": "Leave({0})",
    "MpiIsendComplete": "SendComplete({0})",
    "MpiSend MpiIsend": "Send" + TRANSFER, "MpiRecv MpiIrecv": "Receive" + TRANSFER,
    "MpiIrecvRequest NonBlockingCollectiveRequest": "Post({0})", "MpiRequestCancelled": "Cancel({0})",
    "MpiCollectiveBegin": "Skipped", "MpiCollectiveEnd NonBlockingCollectiveComplete": COLLECTIVE,
    "OmpFork ThreadFork": "Fork", "OmpJoin ThreadJoin": "Join",
    "ThreadTeamBegin ThreadBegin": "WorkBegin", "ThreadTeamEnd ThreadEnd": "WorkEnd",
    "ParameterString": "StringParameter({0}, {1})",
    "RmaPut": "OneSided(46, {0}, {1}, {2})", "RmaGet": "OneSided(47, {0}, {1}, {2})",
    "RmaAtomic": "OneSided(48, {0}, {1}, {3})",
    "CallingContextEnter": "ContextEnter({0}, {1})", "CallingContextLeave": "ContextLeave({0})",
    "CallingContextSample": "ContextSample({0}, {1})", "IoOperationBegin": "IoBegin({0}, {1})",
    "IoOperationComplete": "IoEnd({1})", "IoOperationCancelled": "IoEnd(0)",
    "ProgramBegin": "Program(true)", "ProgramEnd": "Program(false)",
}.items() for name in names.split()}


def describe(kind, fields):
    if kind in MARKS:
        return f"Mark({MARKS[kind]})"
    if kind == "Metric":
        return f"Metric({fields[0]}, {[value.unsigned_int for value in fields[2]]})"
    if kind == "MeasurementOnOff":
        return f"Measurement({str(fields[0] == 1).lower()})"
    if kind in ("ParameterInt", "ParameterUnsignedInt"):
        return f"NumberParameter({fields[0]}, {(fields[1] + 2**63) % 2**64 - 2**63})"
    if kind.endswith("Lock"):
        model, lock = [OPENMP, *fields[:-1]][-2:]
        return f"{'Acquire' if 'Acquire' in kind else 'Release'}Lock({model << 32 | lock})"
    if "Task" in kind:
        team, creator, number = [0, 0, *fields][-3:]
        return f"{kind[kind.index('Task'):]}(Task {{ team: {team}, creator: {creator}, number: {number} }})"
    return FORMS[kind].format(*fields, NO_REQUEST)


lines = collections.defaultdict(list)


def note(_reader, kind, location, time, _data, _attributes, *fields):
    lines[location].append(f"{location} {time} {describe(kind.__name__, [getattr(it, 'value', it) for it in fields])}")


# The events refer to definitions that do not exist, so they are taken before the reader looks those up.
BufferedEventReader._append = note
with otf2.reader.open("t.otf2") as reader:
    list(reader.events)
for location in sorted(lines):
    print("\n".join(lines[location]))
