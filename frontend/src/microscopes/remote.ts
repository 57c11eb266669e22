// One microscope's socket: its state and previews come in, and commands go out.
import { followSocket } from "../api/socket";
import { t } from "../i18n";
import { createStore } from "../ui/store";
import { refreshMicroscopes, type Status } from "./queries";

export interface Preview {
  jpeg: string;
  meters: {
    focus: number;
    saturated_share: number;
    brightness: number;
    exposure_ms: number | null;
  };
}

export type Command =
  | { type: "take_control" | "release_control" | "autofocus" | "finish_slide" }
  | { type: "show"; drive: number[] }
  | { type: "set_exposure"; exposure_ms: number | null }
  | { type: "move"; x_um?: number; y_um?: number; z_um?: number }
  | { type: "calibrate" | "take_references"; step: string }
  | { type: "start_slide"; accession_number: string; assay: string; patient_code: string }
  | {
      type: "capture";
      light: "model" | "stack" | "shown";
      fields?: number;
      seconds?: number;
      advance: boolean;
    }
  | { type: "stop"; at_once: boolean };

type Message =
  | { type: "watching"; operator_id: string }
  | { type: "presence"; is_online: boolean }
  | { type: "described" }
  | { type: "done"; id: number; error: string }
  | ({ type: "preview" } & Preview)
  | ({ type: "status" } & Status);

interface State {
  /** Unknown until the server has said, and while the server cannot be reached. */
  isOnline?: boolean;
  isDropped?: boolean;
  operatorId?: string;
  status?: Status;
  /** The last command that the microscope could not carry out. A failure puts its LEDs out. */
  failed?: Command;
}

export type Remote = ReturnType<typeof createRemote>;

export function createRemote(id: string) {
  const state = createStore<State>({});
  // Apart, so that a new picture redraws nothing else.
  const preview = createStore<Preview | undefined>(undefined);
  const unanswered = new Map<number, (error: string) => void>();
  let send: ((message: unknown) => void) | undefined;
  let asked = 0;
  const update = (changes: State) => state.set({ ...state.get(), ...changes });

  function receive(message: Message) {
    switch (message.type) {
      case "watching": {
        update({ operatorId: message.operator_id, isDropped: false });
        return;
      }
      case "presence":
        if (!message.is_online) preview.set(undefined);
        if (message.is_online !== state.get().isOnline) void refreshMicroscopes();
        {
          update({ isOnline: message.is_online });
          return;
        }
      case "status": {
        update({ status: message });
        return;
      }
      case "described":
        return void refreshMicroscopes();
      case "preview": {
        preview.set(message);
        return;
      }
      case "done":
        return unanswered.get(message.id)?.(message.error);
    }
  }

  function onDrop() {
    send = undefined;
    preview.set(undefined);
    update({ isOnline: undefined, isDropped: true });
    const error = t("The server cannot be reached. A capture carries on without it.");
    unanswered.forEach((settle) => settle(error));
  }

  /** Settles once the microscope has carried the command out. */
  function perform(command: Command): Promise<void> {
    return new Promise((resolve, reject) => {
      if (!send) {
        reject(new Error(t("The server cannot be reached. Check the connection.")));
        return;
      }
      const number = ++asked;
      unanswered.set(number, (error) => {
        unanswered.delete(number);
        if (error) {
          update({ failed: command });
          reject(new Error(error));
        } else resolve();
      });
      send({ id: number, command });
    });
  }

  const follow = () =>
    followSocket(() => `/ws/v1/microscope/?id=${id}`, {
      onMessage(message, _first, reply) {
        send = reply;
        receive(message as Message);
      },
      onDrop,
    });

  return { state, preview, perform, follow };
}

/** `canAct` means that a command for the devices would be accepted now. */
export function useRemoteState(remote: Remote) {
  const { isOnline, isDropped, operatorId, status, failed } = remote.state.useValue();
  const hasControl = Boolean(isOnline && operatorId && status?.controller_id === operatorId);
  const canAct = hasControl && status?.activity === "idle";
  return { isOnline, isDropped, status, failed, hasControl, canAct };
}
