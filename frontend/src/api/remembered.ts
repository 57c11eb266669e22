// The few answers that the app needs in order to open with no link. None is about a patient.
import { ApiError } from "./client";

export function remember(name: string, data: unknown): void {
  localStorage.setItem(`hemolux last ${name}`, JSON.stringify(data));
}

/** The server's answer or, while it is out of reach, the last that it gave. */
export async function orRemembered<Data>(name: string, request: Promise<Data>): Promise<Data> {
  try {
    const data = await request;
    remember(name, data);
    return data;
  } catch (error) {
    const last = localStorage.getItem(`hemolux last ${name}`);
    if (last && error instanceof ApiError && error.transient) return JSON.parse(last) as Data;
    throw error;
  }
}
