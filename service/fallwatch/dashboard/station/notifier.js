// A service worker with one job: a tap on a notification brings up the dashboard, where the alarm is on top.

addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(bringUp(event.notification.data));
});

async function bringUp(address) {
  const [open] = await clients.matchAll({ type: "window", includeUncontrolled: true });
  return open ? open.focus() : clients.openWindow(`/${address}`);
}
