// @ts-check
// The bundle's entry point: the functions that Streamlit, notebooks and saved pages import.
export { mount } from "./mount.js";
export { default } from "./notebook.js";
export { replay } from "./replay.js";
export * from "./streamlit.js";
