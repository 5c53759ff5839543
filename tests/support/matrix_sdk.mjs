// A player on matrix-js-sdk that trusts only cross-signed devices. It reads requests and writes news as JSON lines.
import { subtle } from "node:crypto";
import { createInterface } from "node:readline";
import { createClient, ClientEvent, MatrixEventEvent, RoomEvent } from "matrix-js-sdk";
import { OnlySignedDevicesIsolationMode } from "matrix-js-sdk/lib/crypto-api/index.js";

const write = (news) => process.stdout.write(JSON.stringify(news) + "\n");
console.log = console.info = console.debug = console.warn = () => {};

const client = createClient(JSON.parse(process.env.LOGIN));
await client.initRustCrypto({ useIndexedDB: false });
const crypto = client.getCrypto();
crypto.setDeviceIsolationMode(new OnlySignedDevicesIsolationMode());

async function report(event) {
  if (event.getType() !== "m.room.message" || event.isDecryptionFailure() || event.status) return;
  const heard = {
    room: event.getRoomId(),
    sender: event.getSender(),
    id: event.getId(),
    content: event.getOriginalContent(),
    encrypted: event.isEncrypted(),
  };
  write({ heard, shield: (await crypto.getEncryptionInfoForEvent(event))?.shieldColour });
}

client.on(MatrixEventEvent.Decrypted, report);
client.on(RoomEvent.Timeline, (event) => event.isEncrypted() || report(event));
client.on(RoomEvent.MyMembership, (room, membership) => membership === "invite" && client.joinRoom(room.roomId));

const synced = new Promise((resolve) => client.once(ClientEvent.Sync, resolve));
await client.startClient();
await synced;
await crypto.bootstrapCrossSigning({ authUploadDeviceSigningKeys: (upload) => upload(null) });
write({ result: "ready" });

async function download(file) {
  const url = client.mxcUrlToHttp(file.url, undefined, undefined, undefined, false, true, true);
  const response = await fetch(url, { headers: { Authorization: `Bearer ${client.getAccessToken()}` } });
  const key = await subtle.importKey("jwk", file.key, "AES-CTR", false, ["decrypt"]);
  const cipher = { name: "AES-CTR", counter: Buffer.from(file.iv, "base64"), length: 64 };
  return Buffer.from(await subtle.decrypt(cipher, key, await response.arrayBuffer())).toString("base64");
}

const actions = {
  download,
  create: async (options) => (await client.createRoom(options)).room_id,
  invite: (room, user) => client.invite(room, user),
  knows: async (user) => (await crypto.getUserDeviceInfo([user])).get(user)?.size > 0,
  say: async (room, text) => (await client.sendTextMessage(room, text)).event_id,
  joined: async (room) => client.getRoom(room)?.getJoinedMembers().map((member) => member.userId) ?? [],
};
for await (const line of createInterface({ input: process.stdin })) {
  const [action, ...values] = JSON.parse(line);
  write({ result: await actions[action](...values) });
}
process.exit();
