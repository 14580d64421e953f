import { t } from "../i18n/index.ts";
import { Input } from "../ui/Form.tsx";

interface AddressProps {
  label: string;
  url: string;
  onChange(url: string): void;
}

/** The fields `url` and, if that is not for SSH, `token`. */
export function Address({ label, url, onChange }: AddressProps) {
  return (
    <>
      <Input
        mono
        name="url"
        label={label}
        placeholder="https://github.com/…"
        value={url}
        onChange={(event) => onChange(event.target.value)}
      />
      {/^\s*http/i.test(url) && (
        <Input
          name="token"
          type="password"
          autoComplete="new-password"
          label={t("git.token")}
          hint={t("git.token.hint")}
        />
      )}
    </>
  );
}
