// The REST API's answers, as far as the page reads them.

export interface Flow { src: string; srcPort: number; dst: string; dstPort: number }

export interface Subflow extends Flow {
    connection: string | null;
    protocol: 'tcp' | 'udp';
    class: string | null;
    state: 'opening' | 'active' | 'idle' | 'refused' | 'closing' | 'closed';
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
    class: string | null;
    subflows: Subflow[];
}

export interface Page { total: number; offset: number; limit: number }

export interface ConnectionPage extends Page { connections: Connection[] }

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
    source: string | null;
    bottleneck: boolean;
    drained: boolean;
}

export interface Switch {
    id: string;
    name: string | null;
    x: number | null;
    y: number | null;
    geographic: boolean;
    up: boolean;
    drained: boolean;
}

export interface Host { id: string; name: string | null; location: string; addresses: string[] }

export interface Topology {
    switches: Switch[];
    links: Link[];
    downLinks: { id: string; src: string; dst: string }[];
    accessLinks: Link[];
    hosts: Host[];
}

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
    activeConnections: number;
    subflows: number;
    fullLinks: number;
    fullAccessLinks: number;
    problems: { kind: string; problem: string; advice: string }[];
}

export interface Sample { timeMs: number; rateBps: number; mptcpBps: number | null }

export interface LogEvent {
    number: number;
    timeMs: number;
    kind: string;
    severity: 'routine' | 'info' | 'warning';
    connection: string | null;
    message: string;
}

export interface AuditEntry { timeMs: number; kind: string; name: string; failure: string | null; message: string }

export interface User { name: string; admin: boolean }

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
    mptcpBps: number | null;
    otherTcpBps: number | null;
    otherBps: number | null;
    unexplainedShare: number;
    caveats: string[];
    flows: (Flow & { rateBps: number })[];
}

export interface Policy { name: string; description: string; selected: boolean }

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
