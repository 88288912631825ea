// @generated from lpdg_viz/workspace/messages.py by `python tests/test_messages.py`. Do not edit.
export type Command =
  | { do: "arrive"; query: string; isLink: boolean; }
  | { do: "seek"; step: number; }
  | { do: "play"; }
  | { do: "pause"; }
  | { do: "toggle"; }
  | { do: "step"; by: 1 | -1; }
  | { do: "round"; }
  | { do: "previous_round"; }
  | { do: "end"; }
  | { do: "reset"; }
  | { do: "speed"; speed: number; }
  | { do: "select"; nodes: number[]; against: "best" | "decoded" | "given"; }
  | { do: "why"; nodes: number[]; against: "best" | "decoded" | "given"; }
  | { do: "enough"; }
  | { do: "dismiss"; }
  | { do: "look"; view: Record<string, string>; }
  | { do: "add"; nodes: number[]; }
  | { do: "accept"; }
  | { do: "prove"; }
  | { do: "audit"; }
  | { do: "setting"; name: string; text?: string; drag?: "first" | "further"; }
  | { do: "pin"; nodes: number[] | null; label: number | null; }
  | { do: "costs"; nodes: number[]; texts: string[]; drag?: "first" | "further"; }
  | { do: "file"; role: string; }
  | { do: "labelling"; }
  | { do: "initial"; text: "true" | "false"; }
  | { do: "undo"; }
  | { do: "redo"; }
  | { do: "source"; text: string; }
  | { do: "option"; name: string; text: string; lane?: string; }
  | { do: "cancel"; }
  | { do: "setup"; name: string; text: string; }
  | { do: "start"; }
  | { do: "open"; example: string; }
  | { do: "place"; scene: number; beat: number; now: Record<string, any>; }
  | { do: "build"; tool: string; nodes: number[]; at: number[]; };

export type State = {
  mode: "paused" | "play" | "round" | "end";
  goOn: "play" | "round" | "end" | null;
  position: number;
  head: number;
  isExact: boolean;
  speed: number;
  notice: string;
  busy: { done: number; text: string; } | null;
  given: number | null;
  historyBytes: number;
  changes?: number[];
  tightness?: string;
  canCancel?: boolean;
  trial?: any;
  search?: Record<string, any>;
  arrays: Record<string, any>;
};
