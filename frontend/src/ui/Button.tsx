import { Download, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "wouter";
import styles from "./Button.module.css";

interface Look {
  variant?: "primary" | "plain" | "quiet";
  icon?: LucideIcon;
}

export function Button({
  variant = "plain",
  icon: Icon,
  children,
  ...rest
}: Look & ComponentProps<"button">) {
  return (
    <button type="button" className={styles[variant]} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function ButtonLink({
  variant = "plain",
  icon: Icon,
  href,
  children,
}: Look & { href: string; children: ReactNode }) {
  return (
    <Link href={href} className={styles[variant]}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}

export function DownloadLink({ href, children }: { href: string; children: ReactNode }) {
  return (
    <a href={href} download className={styles.plain}>
      <Download />
      {children}
    </a>
  );
}

export function IconButton({
  icon: Icon,
  label,
  ...rest
}: { icon: LucideIcon; label: string } & ComponentProps<"button">) {
  return (
    <button type="button" className={styles.icon} aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}
