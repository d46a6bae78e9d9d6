//! The names, parameters and descriptions of the functions that signals are made of.

use serde::{Deserialize, Serialize};

/// A parameter is a list of numbers, though most functions read only the first.
#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub default: &'static [f64],
}

#[derive(Debug)]
pub struct FunctionInfo {
    /// As Paraver spells it.
    pub name: &'static str,
    pub about: &'static str,
    pub parameters: &'static [Parameter],
}

/// One of the four kinds of function.
pub trait Function: Copy + PartialEq + 'static {
    const ALL: &'static [Self];

    fn info(self) -> &'static FunctionInfo;

    /// Spaces and case do not matter, since versions of Paraver differ in them.
    fn named(name: &str) -> Option<Self> {
        let letters = |name: &str| name.to_lowercase().replace(' ', "");
        Self::ALL.iter().copied().find(|function| letters(function.info().name) == letters(name))
    }

    /// The function with these parameters, and the defaults for any that are left.
    fn with(self, parameters: &[&[f64]]) -> Call<Self> {
        let defaults = self.info().parameters.iter().map(|parameter| parameter.default).skip(parameters.len());
        Call { function: self, parameters: parameters.iter().copied().chain(defaults).map(<[f64]>::to_vec).collect() }
    }
}

/// A function with its parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call<F> {
    pub function: F,
    pub parameters: Vec<Vec<f64>>,
}

impl<F: Function> From<F> for Call<F> {
    fn from(function: F) -> Self {
        function.with(&[])
    }
}

impl<F> Call<F> {
    pub(crate) fn list(&self, parameter: usize) -> &[f64] {
        self.parameters.get(parameter).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn number(&self, parameter: usize) -> f64 {
        self.list(parameter).first().copied().unwrap_or(0.0)
    }
}

macro_rules! functions {
    ($(#[$doc:meta])* $kind:ident { $($variant:ident = $name:literal $(($($parameter:literal = $default:expr),+))?: $about:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $kind {
            $(#[doc = $about] $variant,)*
        }

        impl Function for $kind {
            const ALL: &'static [Self] = &[$(Self::$variant),*];

            fn info(self) -> &'static FunctionInfo {
                match self {
                    $(Self::$variant => &FunctionInfo {
                        name: $name,
                        about: $about,
                        parameters: &[$($(Parameter { name: $parameter, default: &$default }),+)?],
                    },)*
                }
            }
        }
    };
}

functions! {
    /// How a thread's records become steps.
    ThreadFunction {
        State = "State As Is": "The state, and 0 between states",
        Useful = "Useful": "1 while the thread does useful work",
        StateSign = "State Sign": "1 in any state but 0",
        GivenState = "Given State" ("States" = [1.0]): "The state, if it is one of these",
        InState = "In State" ("States" = [1.0]): "1 in these states",
        NotInState = "Not In State" ("States" = [1.0]): "1 in all other states",
        UsefulDuration = "Useful Duration": "While the thread does useful work, how long that burst lasts. It is saved for Paraver as State Record Dur.",
        StateDuration = "State Record Dur." ("States" = [1.0]): "In these states, how long the state lasts",

        LastEventType = "Last Evt Type": "The type of the latest event",
        LastEventValue = "Last Evt Val": "The value of the latest event",
        LastNonzeroEventValue = "Last Evt Val w/o Bursts": "The latest value other than 0",
        NextEventType = "Next Evt Type": "The type of the next event",
        NextEventValue = "Next Evt Val": "The value of the next event, such as a counter read at the end of a burst",
        NextEventRate = "Avg Next Evt Val" ("Factor" = [1.0]): "The next value, divided by the time between the events",
        LastEventRate = "Avg Last Evt Val" ("Factor" = [1.0]): "The latest value, divided by the time between the events",
        GivenEventValue = "Given Evt Val" ("Values" = [1.0]): "The latest value, if it is one of these",
        InEventValue = "In Evt Val" ("Values" = [1.0]): "1 if the latest value is one of these",
        NotInEventValue = "Not In Evt Val" ("Values" = [1.0]): "1 if the latest value is none of these",
        InEventRange = "In Evt Range" ("From" = [0.0], "To" = [1.0]): "1 if the latest value is in this range",
        TimeBetweenEvents = "Int. Between Evt": "The time from the latest event to the next",
        EventBytes = "Event Bytes": "The bytes sent and received between two events",
        EventSentBytes = "Event Sent Bytes": "The bytes sent between two events",
        Function = "Function": "The innermost function that the thread is in. Paraver lacks this function",
        FunctionGroup = "Function Group": "The kind of work that this function does. Paraver lacks this function",
        CallStack = "Call Stack" ("Thread, from 0" = [0.0]): "A row for each depth of one thread's calls. Paraver lacks this function",
        CallStacks = "Call Stacks": "Rows for the depths of every thread's calls. Paraver lacks this function",
        Task = "Task": "The innermost task that the thread runs. Paraver lacks this function",
        Cluster = "Burst Cluster": "The cluster that the burst of computation belongs to. Paraver lacks this function",
        BurstsWithin = "Bursts Within" ("Corners" = []): "1 in the bursts that lie within a polygon of the clusters' scatter plot. Paraver lacks this function",
        DeviceWork = "GPU Work": "3 while a stream computes, 2 while it communicates, 1 while it copies. Paraver lacks this function",
        Wait = "Wait State": "The kind of wait that the thread is in. Paraver lacks this function",
        CriticalPath = "Critical Path": "1 while the thread is on the critical path. Paraver lacks this function",
        Predicted = "Predicted Call" ("Latency and bandwidth" = [0.0], "Path and speed-up" = []): "The call that the thread is in, in a replay. Paraver lacks this function",
        CallSite = "MPI Call Site": "The MPI call with the line that made it. Paraver lacks this function",

        LastTag = "Last Tag": "The tag of the latest message to arrive",
        MessageSize = "Comm Size": "The size of the latest message",
        ReceivePartner = "Comm Recv. Partner": "The thread, from 1, that the next message comes from",
        SendPartner = "Comm Partner": "The thread, from 1, that the latest message went to",
        LastSendDuration = "Last Send Dur.": "How long the latest message that was sent takes to arrive",
        NextReceiveDuration = "Next Recv Dur.": "The time from a receive to the send of the next message received",
        LastSendSize = "Last Send Size": "The size of the latest message that was sent",
        SendBytesInTransit = "Send Bytes in Transit": "The bytes that are on their way from the thread",
        SendMessagesInTransit = "Send Messages in Transit": "The messages that are on their way from the thread",
        SendBandwidth = "Send BandWidth" ("Divider" = [1.0]): "The summed bandwidth of the messages on their way from the thread",
        ReceiveBytesInTransit = "Recv Bytes in Transit": "The bytes that are on their way to the thread",
        ReceiveMessagesInTransit = "Recv Messages in Transit": "The messages that are on their way to the thread",
        ReceiveBandwidth = "Recv BandWidth" ("Divider" = [1.0]): "The summed bandwidth of the messages on their way to the thread",
        NegativeMessages = "Recv Negative Messages": "The messages that have arrived before they were sent, by the clocks",
        NegativeBytes = "Recv Negative Bytes": "The bytes that have arrived before they were sent, by the clocks",
        Sends = "Number Of Sends": "The messages sent so far",
        SentBytes = "Number Of Send Bytes": "The bytes sent so far",
        Receives = "Number Of Receives": "The messages received so far",
        ReceivedBytes = "Number Of Receive Bytes": "The bytes received so far",

        ApplicationId = "Application ID": "The thread's application, from 1",
        TaskId = "TaskID": "The thread's task, from 1",
        ThreadId = "Thread ID": "The thread's number, from 1",
        NodeId = "Node ID": "The node that the thread runs on, from 1",
        CpuId = "Cpu ID": "The CPU that the thread runs on, from 1",
        InApplicationId = "In Appl ID" ("Applications" = [1.0]): "The application, if it is one of these",
        InTaskId = "In Task ID" ("Tasks" = [1.0]): "The task, if it is one of these",
        InThreadId = "In Thread ID" ("Threads" = [1.0]): "The thread, if it is one of these",
        InNodeId = "In Node ID" ("Nodes" = [1.0]): "The node, from 0, if it is one of these",
        InCpuId = "In Cpu ID" ("CPUs" = [1.0]): "The CPU, if it is one of these",
    }
}

functions! {
    /// How one row's steps become other steps.
    ComposeFunction {
        AsIs = "As Is": "The value, unchanged",
        Sign = "Sign": "1 where the value is not 0",
        NotSign = "1-Sign": "1 where the value is 0",
        Modulo = "Mod" ("Divider" = [1.0]): "The remainder of a division",
        ModuloPlusOne = "Mod+1" ("Divider" = [1.0]): "The remainder of a division, plus 1",
        Divide = "Div" ("Divider" = [1.0]): "The value divided by a number",
        Multiply = "Prod" ("Factor" = [0.0]): "The value times a number",
        Add = "Add" ("Number" = [0.0]): "The value plus a number",
        Subtract = "Subs" ("Number" = [0.0]): "The value less a number",
        Complement = "Complement" ("Number" = [0.0]): "A number less the value",
        Reciprocal = "Inverse Div" ("Number" = [1.0]): "A number divided by the value",
        SelectRange = "Select Range" ("To" = [1.0], "From" = [0.0]): "The value, if it is in one of these ranges",
        SelectOpenRange = "Select Range [)" ("Below" = [1.0], "From" = [0.0]): "The value, if it is in one of these ranges, without their tops",
        InRange = "Is In Range" ("To" = [1.0], "From" = [0.0]): "1 if the value is in one of these ranges",
        InOpenRange = "Is In Range [)" ("Below" = [1.0], "From" = [0.0]): "1 if the value is in one of these ranges, without their tops",
        SelectEqual = "Is Equal" ("Values" = [1.0]): "The value, if it is one of these",
        IsEqual = "Is Equal (Sign)" ("Values" = [1.0]): "1 if the value is one of these",
        Floor = "Floor": "The value rounded down",
        Ceiling = "Ceil": "The value rounded up",
        Round = "Round": "The value rounded to the nearest whole number",
        Absolute = "Abs": "The value without its sign",
        Stacked = "Stacked Val": "The top of a stack that a value pushes and 0 pops, as for nested functions",
        InStacked = "In Stacked Val" ("Value" = [1.0]): "The top of that stack, if it is this value",
        NestingLevel = "Nesting level": "The depth of that stack",
        ReuseDistance = "LRU Depth" ("Most" = [256.0]): "How many different values came since this one last did",
        Enumerate = "Enumerate": "How many steps so far were not 0",
        Accumulate = "Accumulate": "The sum of the steps so far",
        Delta = "Delta": "The value less the previous step's",
        BurstTime = "Burst Time": "How long the step lasts",
        DivideByBurstTime = "Divide by Burst Time": "The value divided by how long the step lasts",
        JoinBursts = "Join Bursts": "Neighbouring steps with equal values, as one",
        Timer = "Timer" ("Nanoseconds" = [1.0]): "The value, until it has been other than 0 for this long",
        BeginTime = "Begin Time": "When the step starts",
        EndTime = "End Time": "When the step ends",
        Translate = "Translate" ("Pairs" = []): "The first value of each pair replaced by the second",
        Sine = "sin": "The sine",
        Cosine = "cos": "The cosine",
        SquareRoot = "sqrt (abs)": "The square root of the value without its sign",
        ArcTangent = "arc tan": "The arc tangent",
        Logarithm = "log N" ("Base" = [std::f64::consts::E]): "The logarithm, or 0 where that is negative",
        Exponential = "exp" ("Base" = [std::f64::consts::E]): "The base to the power of the value",
    }
}

functions! {
    /// How the rows of one level become a row of the level above.
    CombineFunction {
        Add = "Adding": "The sum",
        AddSign = "AddingSign": "1 where the sum is positive",
        Average = "Average": "The mean",
        Maximum = "Maximum": "The greatest value, and at least 0",
        Minimum = "Minimum": "The least value among the rows after the last one that is 0",
        Activity = "Activity" ("Values" = [1.0]): "The value, if all rows have it and it is one of these",
        InActivity = "In Activity" ("Values" = [1.0]): "1 if all rows have the same one of these values",
        Mode = "Mode": "The commonest value",
        OneRow = "Thread i" ("Row, from 1" = [1.0]): "The value of one row",
        AddRows = "Add Tasks" ("Rows, from 0" = [0.0]): "The sum of some rows",
        LastChanged = "Changed value": "The value of the row that changed last",
        ActiveThread = "Active Thd": "For a CPU: the value of the thread that runs on it",
        ActiveThreadSign = "Active Thd Sign": "For a CPU: 1 if that value is not 0",
        ActiveThreadValue = "Active Thd Val" ("Values" = [1.0]): "For a CPU: that value, if it is one of these",
        ActiveThreadValueSign = "Active Thd Val Sign" ("Values" = [1.0]): "For a CPU: 1 if that value is one of these",
    }
}

impl CombineFunction {
    /// Whether it makes a CPU's row from threads. The others make every other level.
    pub fn is_for_cpus(self) -> bool {
        matches!(
            self,
            Self::ActiveThread | Self::ActiveThreadSign | Self::ActiveThreadValue | Self::ActiveThreadValueSign
        )
    }
}

functions! {
    /// How two signals become one.
    DerivedFunction {
        Multiply = "product": "The first times the second",
        Divide = "divide": "The first divided by the second, or 0 where that is 0",
        Add = "add": "The sum",
        Subtract = "substract": "The first less the second",
        Maximum = "maximum": "The greater",
        Minimum = "minimum": "The lesser",
        Different = "different": "1 where they differ",
        ClearBy = "controlled: clear by": "The first, but 0 from where the second falls until the first has a new step",
        ControlledMaximum = "controlled: maximum": "Over each step of the second, the greatest value of the first",
        ControlledAdd = "controlled: add": "Over each step of the second, the sum of the steps of the first",
        ControlledEnumerate = "controlled: enumerate": "Counts the steps of the first, from 0 again where the second falls",
        ControlledAverage = "controlled: average": "Over each step of the second, the mean of the steps of the first",
    }
}
