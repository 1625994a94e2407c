// vis-network, from the app's server. An exported page has the library itself in this module's place.

await new Promise((resolve, reject) => {
  const script = document.createElement("script");
  Object.assign(script, { src: new URL("../vis/vis-network.min.js", import.meta.url), onload: resolve, onerror: reject });
  document.head.append(script);
});

export const vis = globalThis.vis;
