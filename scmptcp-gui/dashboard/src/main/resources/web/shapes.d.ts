// The REST API's answers, as far as the page reads them.

export interface Flow { src: string; srcPort: number; dst: string; dstPort: number }

export interface Subflow extends Flow {
    connection: string;
    state: 'opening' | 'active' | 'idle' | 'refused';
    openedByServer: boolean;
    rateBps: number | null;
    delayMs: number;
    pinned: boolean;
    path: string[];
    links: string[];
}

export interface Connection {
    id: string;
    rateBps: number | null;
    pinned: boolean;
    ageMs: number;
    subflows: Subflow[];
}

export interface ConnectionPage { total: number; offset: number; limit: number; connections: Connection[] }

export interface Link {
    id: string;
    kind: 'betweenSwitches' | 'fromHost' | 'toHost';
    src: string;
    dst: string;
    capacityBps: number;
    capacityConfigured: boolean;
    rateBps: number;
    utilisation: number;
    loss: number;
    flows: number;
    bottleneck: boolean;
    drained: boolean;
}

export interface Switch {
    id: string;
    name: string | null;
    x: number | null;
    y: number | null;
    geographic: boolean;
    drained: boolean;
}

export interface Host { id: string; location: string }

export interface Topology { switches: Switch[]; links: Link[]; accessLinks: Link[]; hosts: Host[] }

export interface Plan {
    state: 'waiting' | 'inForce' | 'expired';
    sinceMs: number;
    startMs: number;
    endMs: number;
    contacts: number;
}

export interface Orbit {
    switch: string;
    inclinationDeg: number;
    periodS: number;
    phaseDeg: number;
    nodeLonDeg: number;
    nodeDriftDegPerS: number;
}

export interface PlanMap {
    sinceMs: number | null;
    startMs: number | null;
    sites: { name: string; lat: number; lon: number; hosts: string[] }[];
    orbits: Orbit[];
}

export interface Handover {
    link: string | null;
    switch: string;
    host: string | null;
    terminal: string | null;
    endsAtMs: number;
    leftMs: number;
    successorSwitch: string | null;
    flows: number;
    stage: 'scheduled' | 'underWay' | 'clear' | 'blocked';
}

export interface Status {
    health: 'ok' | 'warning';
    mode: 'active' | 'observe';
    policy: string;
    switches: number;
    links: number;
    hosts: number;
    connections: number;
    bottlenecks: number;
    problems: { kind: string; problem: string; advice: string }[];
}

export interface Sample { timeMs: number; rateBps: number; mptcpBps: number; connections: number; subflows: number }

export interface LogEvent {
    number: number;
    timeMs: number;
    kind: string;
    severity: 'routine' | 'info' | 'warning';
    connection: string | null;
    message: string;
}

export interface Drain { id: string; kind: 'link' | 'switch'; state: string; detail: string }

export interface Decision { timeMs: number; cause: string; path: string[]; reason: string }

export interface PathOption { path: string[]; delayMs: number; availableBps: number; reason: string }

export interface FlowExplanation extends Flow {
    summary: string;
    decision: Decision | null;
    history: Decision[];
    current: PathOption | null;
    alternatives: PathOption[];
}

export interface Explanation { summary: string; flows: FlowExplanation[] }

export interface Observation {
    countedBps: number;
    mptcpBps: number;
    otherTcpBps: number;
    otherBps: number;
    unexplainedShare: number;
    caveats: string[];
    flows: (Flow & { rateBps: number })[];
}

export interface Setting { name: string; value: string; description: string; choices: string[] }

export interface NamedHost { id: string; name: string | null; location: string; addresses: string[] }

export interface TransferPrediction {
    client: string;
    server: string;
    effect: 'cutOff' | 'stuck' | 'moved' | 'stays';
    rateBps: number;
    predictedBps: number;
    predictedPaths: string[][];
}

export interface Prediction {
    summary: string;
    rateBps: number;
    predictedBps: number;
    affected: number;
    stuck: number;
    cutOff: number;
    transfers: TransferPrediction[];
    cutOffHosts: NamedHost[];
    dependentHosts: NamedHost[];
    bottlenecks: { id: string; rateBps: number; predictedBps: number; added: boolean }[];
    caveats: string[];
}
