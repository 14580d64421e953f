// A Next.js page with a server action.

import { redirect } from "next/navigation";

async function order(form: FormData): Promise<void> {
  "use server";
  redirect(`/order?done=${form.get("item")} on ${process.platform}`);
}

export default async function Order(props: { searchParams: Promise<{ done?: string }> }) {
  return (
    <form action={order}>
      <input name="item" />
      <button type="submit">Order</button>
      <output>{(await props.searchParams).done}</output>
    </form>
  );
}
